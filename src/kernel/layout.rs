//! Where the free elements of a padded block lie.

use crate::simd::Cursor;

/// Long passes fetch this many bytes ahead, since the processor stops doing so at each page.
const AHEAD: usize = 4096;
/// A block of up to this many bytes can wait in the cache for its turn.
const CACHED: usize = 64 * 1024;

/// The elements of one pass, or of one chunk of it.
pub(super) struct Stretch<'c> {
    pub cursor: &'c mut Cursor,
    /// How many follow the cursor.
    pub count: usize,
    /// How far ahead to fetch the dense arrays and the packed one.
    pub ahead: Option<[usize; 2]>,
}

/// For a pass that streams through memory.
#[inline(always)]
pub(super) fn page_ahead<T>() -> Option<[usize; 2]> {
    Some([AHEAD / size_of::<T>(); 2])
}

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// This many, from the start.
    Run(usize),
    /// The first `n` rows and columns of a matrix with `stride` columns.
    Square { n: usize, stride: usize },
    /// Those of them above the diagonal. The ones below are their copies.
    Triangle { n: usize, stride: usize },
}

impl Layout {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Run(len) => len,
            Self::Square { n, .. } => n * n,
            Self::Triangle { n, .. } => (n * n - n) / 2,
        }
    }

    #[inline]
    pub(super) fn cursor(self) -> Cursor {
        match self {
            Self::Run(len) => Cursor::run(len),
            Self::Square { n, stride } => Cursor::square(n, stride),
            Self::Triangle { n, stride } => Cursor::triangle(n, stride),
        }
    }

    /// About how far on the next graph's dense and packed blocks are, unless they are too large to
    /// fetch beforehand. A write pass does that, since its draws leave the memory idle.
    #[inline(always)]
    pub(super) fn next_graph<T>(self) -> Option<[usize; 2]> {
        let lengths = match self {
            Self::Run(len) => [len; 2],
            Self::Square { stride, .. } => [stride * stride; 2],
            Self::Triangle { stride, .. } => {
                [stride * stride, Self::Triangle { n: stride, stride }.len()]
            }
        };
        (lengths[0] <= CACHED / size_of::<T>()).then_some(lengths)
    }
}
