//! Columns of numbers in a workspace, and loops down one of them.

use core::cell::Cell;

use crate::simd::{Isa, Strided, Vector};

pub type Cells<'a> = &'a [Cell<f32>];

/// Columns of numbers, `stride` apart. Loops may run past a column's rows to the end of a vector;
/// what they leave there never reaches a real row.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub cells: Cells<'a>,
    pub stride: usize,
}

impl<'a> Columns<'a> {
    /// Splits `count` columns off the start of `free`.
    #[inline(always)]
    pub fn take(free: &mut Cells<'a>, count: usize, stride: usize) -> Option<Self> {
        Some(Self { cells: free.split_off(..count * stride)?, stride })
    }

    /// The same columns from this column and row on.
    #[inline(always)]
    pub fn from(self, column: usize, row: usize) -> Option<Self> {
        Some(Self { cells: self.cells.get(column * self.stride + row..)?, ..self })
    }

    #[inline(always)]
    pub fn column(self, column: usize) -> Option<Cells<'a>> {
        Some(self.from(column, 0)?.cells)
    }

    /// `rows` rows from `row` on, of the first `count` columns.
    #[inline(always)]
    pub fn windows(self, count: usize, row: usize, rows: usize) -> Option<Strided<'a, Cell<f32>>> {
        Strided::new(self.cells.get(row..)?, self.stride, count, rows)
    }
}

/// The first row of each vector that covers `rows` rows.
#[inline(always)]
pub fn vectors<I: Isa>(_: I, rows: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..rows.div_ceil(I::F32::LANES)).map(|k| k * I::F32::LANES)
}

#[inline(always)]
pub fn load<I: Isa>(isa: I, from: Cells, row: usize) -> Option<I::F32> {
    I::F32::load(isa, from.get(row..)?)
}

/// Writes `f` of each of `rows` rows, in whole vectors and in rising order.
#[inline(always)]
pub fn map<I: Isa>(
    isa: I,
    from: Cells,
    to: Cells,
    rows: usize,
    f: impl Fn(I::F32) -> I::F32,
) -> Option<()> {
    let (lanes, count) = (I::F32::LANES, rows.div_ceil(I::F32::LANES));
    if count > 0 {
        let (from, to) =
            (Strided::new(from, lanes, count, lanes)?, Strided::new(to, lanes, count, lanes)?);
        for k in 0..count {
            f(I::F32::load(isa, from.get(k)?)?).store(to.get(k)?)?;
        }
    }
    Some(())
}

#[inline(always)]
pub fn copy<I: Isa>(isa: I, from: Cells, to: Cells, rows: usize) -> Option<()> {
    map(
        isa,
        from,
        to,
        rows,
        #[inline(always)]
        |vector| vector,
    )
}

#[inline(always)]
pub fn fill<I: Isa>(isa: I, column: Cells, rows: usize, value: f64) -> Option<()> {
    map(
        isa,
        column,
        column,
        rows,
        #[inline(always)]
        |any| any.constant(value),
    )
}
