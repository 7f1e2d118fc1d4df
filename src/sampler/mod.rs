//! The state machine that joins a process, a controller and a solver.

mod arrays;
mod machine;
mod model;
mod options;
mod parts;
mod phases;
mod plan;
mod record;
mod save;
mod stage;
mod wave;
pub(crate) mod workspace;

pub use arrays::Arrays;
pub use model::{Answer, Model, Request, Response};
pub use options::Options;
pub(crate) use plan::Plan;
pub use record::Progress;
pub(crate) use stage::query;

use self::machine::Machine;
use self::record::Record;
use self::workspace::Scratch;
use crate::arena::Arena;
use crate::batch::{Batch, Shape, WRONG_LENGTH, WRONG_NOISE, WRONG_OUT};
use crate::error::{Checked, INTERNAL, Result};
use crate::pair::{Pair, Side};
use crate::process::{Process, Schedule};
use crate::simd::Real;

/// A run over a batch of graphs, in a workspace of the caller's.
///
/// Either hand it a model with [`run`](Self::run), or loop yourself: answer each
/// [`request`](Self::request) with [`advance`](Self::advance), and when there are no more ask for
/// the [`outcome`](Self::outcome). Between those calls the state may be read, edited or saved.
pub struct Sampler<'a, T> {
    machine: Machine<'a, T>,
    response: Response<'a, T>,
    scratch: Scratch<'a, T>,
    /// Whether a run has handed the state back to the caller since it was checked.
    handed_back: bool,
}

impl<'a, T: Real> Sampler<'a, T> {
    /// The bytes of workspace that a run needs. They may have any alignment.
    pub fn workspace_size(options: &Options, shape: &Shape) -> Result<usize> {
        shape.check()?;
        Ok(workspace::size::<T>(options, shape))
    }

    /// Checks everything, and starts a run from the state in `arrays`.
    pub fn new(
        options: &'a Options<'a>,
        batch: Batch<'a>,
        arrays: &mut Arrays<T>,
        workspace: &'a mut [u8],
    ) -> Result<Self> {
        Self::check(options, &batch, arrays)?;
        batch.check_graphs(arrays.state.view())?;
        let arena = Self::arena(options, &batch.shape, workspace)?;
        let mut sampler = Self::unstarted(options, &batch, batch.shape.graphs, arena);
        sampler.begin(&[], arrays)?;
        Ok(sampler)
    }

    /// Checks the options, the batch, and all of the arrays but the state's values.
    #[inline(never)]
    pub(crate) fn check(options: &Options, batch: &Batch, arrays: &Arrays<T>) -> Result {
        Plan::blank(options, batch.shape).prepare(options.end)?;
        batch.check(arrays.state.view())?;
        Ok(arrays.check(options, batch)?)
    }

    /// The workspace for a slot for each graph of `shape`.
    pub(crate) fn arena(
        options: &Options,
        shape: &Shape,
        workspace: &'a mut [u8],
    ) -> Checked<Arena<'a>> {
        Arena::new(workspace, workspace::size::<T>(options, shape))
    }

    /// Slots for some graphs of a checked batch. This cannot fail, so it is built in its final place.
    #[inline(always)]
    pub(crate) fn unstarted(
        options: &'a Options<'a>,
        batch: &Batch<'a>,
        slots: usize,
        arena: Arena<'a>,
    ) -> Self {
        let (slots, response, scratch) =
            workspace::carve(options, &Shape { graphs: slots, ..batch.shape }, arena);
        let plan = Plan::blank(options, batch.shape);
        Self {
            machine: Machine { plan, batch: *batch, slots },
            response,
            scratch,
            handed_back: false,
        }
    }

    /// Starts these graphs of the batch, or with none named, all of them.
    pub(crate) fn begin(&mut self, rows: &[usize], arrays: &mut Arrays<T>) -> Checked {
        let plan = &mut self.machine.plan;
        plan.prepare(plan.options.end)?;
        for slot in 0..self.machine.slots.records.len() {
            self.machine
                .begin(slot, rows.get(slot).copied().unwrap_or(slot), arrays, self.scratch.draws)
                .ok_or(INTERNAL)?;
        }
        Ok(())
    }

    /// What the model is to evaluate next, or `None` once no graph runs.
    pub fn request<'r>(&'r self, state: Pair<&'r [T]>) -> Option<Request<'r, T>> {
        self.is_running().then(|| self.machine.request(state))
    }

    /// Whether any graph waits for an evaluation.
    pub fn is_running(&self) -> bool {
        self.machine.slots.running.iter().any(|&running| running != 0)
    }

    /// The options of this run.
    pub fn options(&self) -> &Options<'a> {
        self.machine.plan.options
    }

    /// The graphs of this run.
    pub fn batch(&self) -> &Batch<'a> {
        &self.machine.batch
    }

    /// The request, and the workspace's buffers for the answer.
    pub(crate) fn exchange<'r>(
        &'r mut self,
        state: Pair<&'r [T]>,
    ) -> (Request<'r, T>, &'r mut Response<'a, T>) {
        (self.machine.request(state), &mut self.response)
    }

    /// Advances from the workspace's buffers, with any output in `out` taking their place.
    #[cfg(feature = "ffi")]
    pub(crate) fn advance_in_place(&mut self, arrays: &mut Arrays<T>, out: Pair<&[T]>) -> Checked {
        let own = self.response.answer();
        let out =
            Pair::from_fn(|side| if out[side].is_empty() { own.out[side] } else { out[side] });
        self.machine.advance(arrays, &Answer { out, ..own }, &mut self.scratch)
    }

    /// Takes one stage of every running graph, from the model's answer to the request.
    ///
    /// A graph that fails keeps its last good state and freezes, and the others go on: see
    /// [`outcome`](Self::outcome).
    pub fn advance(&mut self, arrays: &mut Arrays<T>, answer: &Answer<T>) -> Result {
        let Machine { plan, batch, .. } = &self.machine;
        self.check_state(arrays.state.view())?;
        batch.check_lengths(answer.out, WRONG_OUT)?;
        match plan.options.given_noise {
            true => batch.check_lengths(answer.noise, WRONG_NOISE)?,
            false => require!(
                Side::BOTH.iter().all(|&side| answer.noise[side].is_empty()),
                "noise: needs given_noise",
            ),
        }
        for side in batch.shape.sides() {
            let wanted = plan.options.process[side] == Process::Drift(Schedule::Given);
            let given = answer.g[side].len() == batch.shape.graphs;
            require!(InvalidShape, given || !wanted, "g: give one a graph");
        }
        Ok(self.machine.advance(arrays, answer, &mut self.scratch)?)
    }

    /// Runs `model` until no graph runs, and returns the [`outcome`](Self::outcome).
    pub fn run(&mut self, arrays: &mut Arrays<T>, model: &mut impl Model<T>) -> Result {
        self.drive(arrays, model, None)
    }

    /// Like [`run`](Self::run), and calls `hook` whenever a graph has completed a step. The hook
    /// may edit the state, and an error from it pauses the run.
    pub fn run_with_hook(
        &mut self,
        arrays: &mut Arrays<T>,
        model: &mut impl Model<T>,
        mut hook: impl FnMut(Pair<&mut [T]>, &[Progress]) -> Result,
    ) -> Result {
        self.drive(arrays, model, Some(&mut hook))
    }

    #[inline(always)]
    pub(crate) fn drive(
        &mut self,
        arrays: &mut Arrays<T>,
        model: &mut dyn Model<T>,
        mut hook: Option<Hook<T>>,
    ) -> Result {
        self.check_state(arrays.state.view())?;
        if core::mem::replace(&mut self.handed_back, true) {
            self.check_edit(arrays.state.view())?;
        }
        while self.is_running() {
            let (request, response) = self.exchange(arrays.state.view());
            model.evaluate(&request, response)?;
            self.machine.advance(arrays, &self.response.answer(), &mut self.scratch)?;
            if let Some(hook) = &mut hook
                && self.progress().iter().any(|progress| progress.stepped == 1)
            {
                hook(arrays.state.reborrow(), self.progress())?;
                self.check_edit(arrays.state.view())?;
            }
        }
        self.outcome()
    }

    /// Checks that an edited state is still finite, masked and symmetric.
    pub fn check_edit(&self, state: Pair<&[T]>) -> Result {
        self.check_state(state)?;
        self.machine.batch.check_graphs(state)
    }

    /// The failure of the first graph that has frozen, with its position and clock.
    pub fn outcome(&self) -> Result {
        self.machine.outcome()
    }

    /// Each graph's clock, statistics and status.
    pub fn progress(&self) -> &[Progress] {
        self.machine.slots.progress
    }

    /// Copies each slot's progress to its graph's place in `all`, if that has one.
    #[cfg(feature = "gdss")]
    pub(crate) fn scatter_progress(&self, all: &mut [Progress]) {
        for (&row, own) in self.machine.slots.rows.iter().zip(self.progress()) {
            if let Some(place) = all.get_mut(row) {
                *place = *own;
            }
        }
    }

    /// Moves the end to a later time. Graphs that had finished run on, with a new allowance of
    /// steps or evaluations.
    pub fn extend(&mut self, end: f64) -> Result {
        let Machine { plan, slots, .. } = &self.machine;
        require!(end > plan.controller.end, "end: must be after the current end");
        let finished = slots.records.iter().any(|record| record.stage == Record::FINISHED);
        plan.check_extensible(finished)?;
        self.machine.plan = Plan::new(plan.options, plan.shape, Some(end))?;
        let Machine { plan, slots, .. } = &mut self.machine;
        for (record, running) in slots.records.iter_mut().zip(slots.running.iter_mut()) {
            if record.stage == Record::FINISHED {
                (record.stage, record.allowance, *running) = (0, plan.allowance(), 1);
            }
        }
        Ok(())
    }

    fn check_state(&self, state: Pair<&[T]>) -> Checked {
        self.machine.batch.check_lengths(state, WRONG_LENGTH)
    }
}

pub(crate) type Hook<'h, T> = &'h mut dyn FnMut(Pair<&mut [T]>, &[Progress]) -> Result;
