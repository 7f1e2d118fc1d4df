//! Affine maps and MLPs, applied to every row.

use super::columns::{Cells, Columns, copy, load, map};
use super::sizes::Mlp;
use crate::simd::math::{elu, tanh};
use crate::simd::{Isa, Level, MAX_LANES, Strided, Vector, dispatch, unroll};

/// An MLP takes this many rows through all its layers at a time, so they stay in the first cache.
const BLOCK: usize = 3 * MAX_LANES;

/// The parameters that are still to be used, as little-endian bytes at any alignment.
#[derive(Clone, Copy)]
pub struct Weights<'a>(pub &'a [[u8; 4]]);

#[derive(Clone, Copy)]
struct Linear<'a> {
    /// Inputs x outputs.
    weights: &'a [[u8; 4]],
    bias: &'a [[u8; 4]],
    inputs: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activation {
    None,
    Elu,
    Tanh,
    TanhTwice,
}

impl<'a> Weights<'a> {
    #[inline(always)]
    fn linear(&mut self, (inputs, outputs): (usize, usize)) -> Option<Linear<'a>> {
        Some(Linear {
            weights: self.0.split_off(..inputs * outputs)?,
            bias: self.0.split_off(..outputs)?,
            inputs,
        })
    }
}

impl Mlp {
    /// One affine map.
    pub fn affine(inputs: usize, outputs: usize) -> Self {
        Self { inputs, hidden: 0, outputs, depth: 1 }
    }

    fn block_stride(rows: usize) -> usize {
        rows.next_multiple_of(MAX_LANES).min(BLOCK)
    }

    /// The cells that [`apply`](Self::apply) needs for its hidden layers.
    pub fn scratch(&self, rows: usize) -> usize {
        self.hidden * (self.depth - 1).clamp(1, 2) * Self::block_stride(rows)
    }

    /// Maps `rows` rows, and moves `weights` past its own. With a `hidden` width of at least its
    /// outputs, `output` may overlap `input`.
    #[inline(never)]
    pub fn apply(
        &self,
        level: Level,
        weights: &mut Weights,
        [input, output]: [Columns; 2],
        rows: usize,
        last: Activation,
        scratch: Cells,
    ) -> Option<()> {
        let (own, stride) = (*weights, Self::block_stride(rows));
        for k in 0..self.depth {
            weights.linear(self.linear(k))?;
        }
        let hidden = Columns { cells: scratch, stride };
        for first in (0..rows).step_by(BLOCK) {
            let (mut weights, rows) = (own, BLOCK.min(rows - first));
            let (mut from, output) = (input.from(0, first)?, output.from(0, first)?);
            for k in 0..self.depth {
                let (linear, is_last) = (weights.linear(self.linear(k))?, k + 1 == self.depth);
                // A lone map would overwrite inputs that it has yet to read.
                let staged = !is_last || k == 0 && self.hidden >= self.outputs;
                let to = if staged { hidden.from(k % 2 * self.hidden, 0)? } else { output };
                let activation = if is_last { last } else { Activation::Elu };
                dispatch!(level, isa => {
                    linear.apply(isa, from, to, rows)?;
                    activation.apply(isa, to, if is_last { output } else { to }, linear.bias.len(), rows)
                })?;
                from = to;
            }
        }
        Some(())
    }
}

impl Activation {
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]
    fn apply<I: Isa>(
        self,
        isa: I,
        from: Columns,
        to: Columns,
        count: usize,
        rows: usize,
    ) -> Option<()> {
        let in_place = core::ptr::eq(from.cells, to.cells);
        if self == Self::None && in_place {
            return Some(());
        }
        // Columns with no gaps between them are one long column.
        let packed = in_place && from.stride == rows.next_multiple_of(I::F32::LANES);
        let (count, rows) = if packed { (1, count * from.stride) } else { (count, rows) };
        for column in 0..count {
            let (from, to) = (from.column(column)?, to.column(column)?);
            match self {
                Self::None => copy(isa, from, to, rows),
                Self::Elu => map(
                    isa,
                    from,
                    to,
                    rows,
                    #[inline(always)]
                    |x| elu(x),
                ),
                Self::Tanh => map(
                    isa,
                    from,
                    to,
                    rows,
                    #[inline(always)]
                    |x| tanh(x),
                ),
                Self::TanhTwice => map(
                    isa,
                    from,
                    to,
                    rows,
                    #[inline(always)]
                    |x| tanh(tanh(x)),
                ),
            }?;
        }
        Some(())
    }
}

impl Linear<'_> {
    #[inline(always)]
    fn apply<I: Isa>(&self, isa: I, input: Columns, output: Columns, rows: usize) -> Option<()> {
        let (lanes, mut row) = (I::F32::LANES, 0);
        while row < rows {
            let (input, output) = (input.from(0, row)?, output.from(0, row)?);
            match (rows - row).div_ceil(lanes) {
                1 => self.strip::<I, 1>(isa, input, output),
                2 => self.strip::<I, 2>(isa, input, output),
                _ => self.strip::<I, 3>(isa, input, output),
            }?;
            row += 3 * lanes;
        }
        Some(())
    }

    /// Every output of `VECTORS` vectors of rows, as many at a time as the registers hold.
    #[inline(always)]
    fn strip<I: Isa, const VECTORS: usize>(
        &self,
        isa: I,
        input: Columns,
        output: Columns,
    ) -> Option<()> {
        let (mut first, outputs) = (0, self.bias.len());
        while first < outputs {
            first += match outputs - first {
                8.. if 8 * VECTORS < I::REGISTERS => {
                    self.block::<I, VECTORS, 8>(isa, input, output, first)
                }
                4.. => self.block::<I, VECTORS, 4>(isa, input, output, first),
                2.. => self.block::<I, VECTORS, 2>(isa, input, output, first),
                _ => self.block::<I, VECTORS, 1>(isa, input, output, first),
            }?;
        }
        Some(())
    }

    /// `OUTPUTS` outputs from `first` on. Each is one chain of FMAs, from the bias through the
    /// inputs in order.
    #[inline(always)]
    fn block<I: Isa, const VECTORS: usize, const OUTPUTS: usize>(
        &self,
        isa: I,
        input: Columns,
        output: Columns,
        first: usize,
    ) -> Option<usize> {
        let (lanes, zero) = (I::F32::LANES, I::F32::splat(isa, 0.0));
        let inputs = input.windows(self.inputs, 0, VECTORS * lanes)?;
        let weights =
            Strided::new(self.weights.get(first..)?, self.bias.len(), self.inputs, OUTPUTS)?;
        let outputs = output.from(first, 0)?.windows(OUTPUTS, 0, VECTORS * lanes)?;
        let bias = self.bias.get(first..)?.first_chunk::<OUTPUTS>()?;
        let mut sums = [[zero; VECTORS]; OUTPUTS];
        unroll!(o in OUTPUTS => {
            unroll!(v in VECTORS => {
                sums[o][v] = I::F32::splat(isa, f32::from_le_bytes(bias[o]));
            });
        });
        for k in 0..self.inputs {
            let (column, weights) = (inputs.get(k)?, weights.get(k)?);
            let mut x = [zero; VECTORS];
            unroll!(v in VECTORS => {
                x[v] = load(isa, column, v * lanes)?;
            });
            unroll!(o in OUTPUTS => {
                let weight = I::F32::splat(isa, f32::from_le_bytes(*weights.get(o)?));
                unroll!(v in VECTORS => {
                    sums[o][v] = x[v].fma(weight, sums[o][v]);
                });
            });
        }
        unroll!(o in OUTPUTS => {
            unroll!(v in VECTORS => {
                sums[o][v].store(outputs.get(o)?.get(v * lanes..)?)?;
            });
        });
        Some(OUTPUTS)
    }
}
