//! The passes on a small part, compiled into their caller's code.
//!
//! Here the general loops would spend more on dispatch and set-up than on the elements. These take
//! no extras and at most a chunk of draws, and give the same bits.

use super::layout::Stretch;
use super::{Layout, Move, Part, Query, Reading};
use crate::arena::ALIGNMENT;
use crate::simd::{Cursor, Isa, Real, Vector, prefetch};

/// Compiles `body` for each kind of small layout, with a `zero` of the vector that suits it.
macro_rules! whole {
    ($layout:expr, $isa:ident, ($zero:ident, $stretch:ident, $rows:ident) => $body:expr) => {
        match $layout {
            Layout::Run(len) => {
                whole!(@ Vector, false, Cursor::run(len), $isa, $zero, $stretch, $rows, $body)
            }
            Layout::Triangle { n, stride }
                if const { T::Short::<I>::LANES < T::Vector::<I>::LANES }
                    && n <= T::Short::<I>::LANES + 1 =>
            {
                whole!(@ Short, true, Cursor::triangle(n, stride), $isa, $zero, $stretch, $rows, $body)
            }
            Layout::Triangle { n, stride } => {
                whole!(@ Vector, true, Cursor::triangle(n, stride), $isa, $zero, $stretch, $rows, $body)
            }
            Layout::Square { .. } => None,
        }
    };
    (@ $vector:ident, $is_rows:literal, $cursor:expr, $isa:ident, $zero:ident, $stretch:ident, $rows:ident, $body:expr) => {{
        const $rows: bool = $is_rows;
        let ($zero, mut cursor) = (T::$vector::<I>::splat($isa, T::ZERO), $cursor);
        let $stretch = Stretch { count: cursor.left(), cursor: &mut cursor, ahead: None };
        $body
    }};
}

impl<T: Real> Part<'_, T> {
    /// Whether it is one run, or a triangle with one vector a row.
    #[inline(always)]
    pub fn is_small<I: Isa>(&self) -> bool {
        match self.layout {
            Layout::Run(_) => true,
            Layout::Square { .. } => false,
            Layout::Triangle { n, .. } => n <= T::Vector::<I>::LANES + 1,
        }
    }

    /// Asks for all the memory that the passes will touch.
    #[inline(always)]
    pub fn fetch(&self, z: &[T]) {
        let [dense, packed] = self.layout.cursor().bounds();
        for (buffer, length) in [(z, dense), (self.out, dense), (&*self.previous, packed)] {
            (0..length).step_by(ALIGNMENT / size_of::<T>()).for_each(|at| prefetch(buffer, at));
        }
    }

    /// Like [`read`](Self::read), for a query with no score.
    #[inline(always)]
    pub fn read_small<I: Isa>(
        &self,
        isa: I,
        z: &[T],
        query: &Query,
        reading: &mut Reading,
    ) -> Option<()> {
        whole!(self.layout, isa, (zero, stretch, ROWS) => {
            self.add_sums::<_, true, ROWS>(zero, stretch, [z, &[]], query, reading)
        })
    }

    /// Like [`write`](Self::write), for a [noisy predictor](Move::is_noisy_predictor).
    #[inline(always)]
    pub fn write_small<I: Isa>(
        &mut self,
        isa: I,
        z: &mut [T],
        step: &Move,
        draws: &[T],
    ) -> Option<f64> {
        whole!(self.layout, isa, (zero, stretch, ROWS) => {
            let moved = self.advance::<_, true, ROWS>(zero, stretch, z, step, draws)?;
            Some(moved.largest_lane().to_f64())
        })
    }
}
