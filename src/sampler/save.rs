//! A run as bytes. docs/formats.md gives the layout.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, cast_slice_mut, try_pod_read_unaligned};

use super::machine::Machine;
use super::plan::Plan;
use super::record::{Progress, Record};
use super::workspace::Workspace;
use super::{Options, Sampler};
use crate::control::{Control, Length};
use crate::error::{Fault, INTERNAL, Result, Status, failure};
use crate::noise::mix;
use crate::pair::{Pair, Side};
use crate::process::{Process, Schedule, Sde};
use crate::simd::Real;

const MAGIC: [u8; 8] = *b"DVS RUN\n";
const VERSION: u32 = 1;

const DAMAGED: Fault = fault!(InvalidSave, "saved run: cut short or damaged");

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 8],
    version: u32,
    element_size: u32,
    /// A hash of the batch's shape, node counts and sample indices.
    batch: u64,
    /// A hash of the options that decide the result.
    options: u64,
    end: f64,
    /// A hash of `end` and all that follows the header.
    checksum: u64,
}

impl<T: Real> Sampler<'_, T> {
    /// The bytes that [`save`](Self::save) writes.
    pub fn save_size(&self) -> usize {
        let sections = self.sections(self.response.out.view());
        sections.iter().fold(size_of::<Header>(), |size, section| size + section.len())
    }

    /// Writes the run and its state to the start of `bytes`, between any two stages.
    pub fn save(&self, state: Pair<&[T]>, bytes: &mut [u8]) -> Result {
        self.check_state(state)?;
        let short = fault!(BufferTooSmall, "bytes: smaller than the save size");
        let bytes = bytes.get_mut(..self.save_size()).ok_or(short)?;
        let (head, body) = bytes.split_at_mut_checked(size_of::<Header>()).ok_or(short)?;
        let mut rest = &mut *body;
        for section in self.sections(state) {
            copy(section, rest.split_off_mut(..section.len()).ok_or(short)?);
        }
        copy(bytes_of(&self.header(self.machine.plan.controller.end, body)), head);
        Ok(())
    }

    /// Replaces this run and its state by saved ones, which go on with the same bits.
    ///
    /// The batch and the options must be those of the saved run, but for `max_steps`, the
    /// instruction set and `end`. An `end` after the saved one extends the run, and a larger
    /// `max_steps` lets a graph go on that had reached the old one, whose last
    /// evaluation is then made and counted again.
    pub fn restore(&mut self, mut state: Pair<&mut [T]>, bytes: &[u8]) -> Result {
        self.check_state(state.view())?;
        let (end, mut body) = self.open(bytes)?;
        let Self { machine, response, .. } = self;
        let (own_end, slots) = (machine.plan.controller.end, machine.slots.records.len());
        require!(InvalidSave, own_end >= end, "end: before the saved run's end");
        let plan =
            Plan::new(machine.plan.options, machine.plan.shape, Some(end)).or(Err(DAMAGED))?;

        // Nothing is replaced until everything has been checked.
        let mut take = |length: usize| body.split_off(..length).ok_or(DAMAGED);
        let (records, progress) =
            (take(slots * size_of::<Record>())?, take(slots * size_of::<Progress>())?);
        let graphs = || {
            let records = records.as_chunks::<{ size_of::<Record>() }>().0.iter();
            let pairs = records.zip(progress.as_chunks::<{ size_of::<Progress>() }>().0);
            pairs.filter_map(|(record, progress)| {
                try_pod_read_unaligned(record).ok().zip(try_pod_read_unaligned(progress).ok())
            })
        };
        if !graphs().all(|(record, progress)| is_sound(&plan, &record, &progress)) {
            return Err(DAMAGED.into());
        }
        plan.check_extensible(
            own_end > end && graphs().any(|(record, _)| record.stage == Record::FINISHED),
        )?;
        let previous = machine.slots.previous.view().map(size_of_val);
        let previous = Pair { x: take(previous.x)?, adj: take(previous.adj)? };
        for side in Side::BOTH {
            copy(take(size_of_val(state[side]))?, cast_slice_mut(response.out[side]));
        }
        machine.batch.check_graphs(response.out.view()).or(Err(DAMAGED))?;

        for side in Side::BOTH {
            copy(previous[side], cast_slice_mut(machine.slots.previous[side]));
            copy(response.out[side], state[side]);
        }
        // A graph that only ran out of steps may have more now, and so may the rest of its pool.
        let ran_out = |progress: &Progress| progress.status == Status::StepLimit as i32;
        let pool_ran_out = plan.options.is_pooled() && graphs().any(|(_, own)| ran_out(&own));
        for (slot, (mut record, mut progress)) in graphs().enumerate() {
            if (pool_ran_out || ran_out(&progress)) && progress.steps < plan.options.max_steps {
                (record.stage, progress.status) = (plan.options.corrector_steps, Status::Ok as i32);
            }
            let Workspace { records, progress: all, .. } = &mut machine.slots;
            let places = records.get_mut(slot).zip(all.get_mut(slot)).ok_or(INTERNAL)?;
            (*places.0, *places.1) = (record, progress);
            machine.publish(slot).ok_or(INTERNAL)?;
        }
        machine.plan = plan;
        if own_end > end { self.extend(own_end) } else { Ok(()) }
    }

    /// Checks the header. Returns the saved end, and the sections.
    fn open<'b>(&self, bytes: &'b [u8]) -> Result<(f64, &'b [u8])> {
        let (head, body) = bytes.split_at_checked(size_of::<Header>()).ok_or(DAMAGED)?;
        let saved: Header = try_pod_read_unaligned(head).or(Err(DAMAGED))?;
        require!(InvalidSave, saved.magic == MAGIC, "saved run: these bytes are not one");
        require!(
            InvalidSave,
            saved.version == VERSION,
            "saved run: its format is newer than this dvs, so upgrade",
        );
        let own = self.header(saved.end, body);
        require!(saved.checksum == own.checksum, DAMAGED);
        require!(
            InvalidSave,
            saved.element_size == own.element_size,
            "saved run: of the other float type"
        );
        require!(
            InvalidSave,
            saved.batch == own.batch,
            "saved run: of another shape, node counts or indices"
        );
        require!(
            InvalidSave,
            saved.options == own.options,
            "saved run: from other options or another seed"
        );
        require!(bytes.len() == self.save_size(), DAMAGED);
        Ok((saved.end, body))
    }

    fn sections<'s>(&'s self, state: Pair<&'s [T]>) -> [&'s [u8]; 6] {
        let slots = &self.machine.slots;
        let (previous, state) = (slots.previous.view().map(cast_slice), state.map(cast_slice));
        [
            cast_slice(slots.records),
            cast_slice(slots.progress),
            previous.x,
            previous.adj,
            state.x,
            state.adj,
        ]
    }

    fn header(&self, end: f64, body: &[u8]) -> Header {
        let Machine { plan, batch, .. } = &self.machine;
        let shape = &batch.shape;
        let sizes = [shape.graphs, shape.nodes, shape.features, shape.edges as usize]
            .map(|size| size as u64);
        let graphs =
            (0..shape.graphs).flat_map(|graph| [batch.nodes(graph) as u64, batch.index(graph)]);
        let words = body.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word).into());
        Header {
            magic: MAGIC,
            version: VERSION,
            element_size: size_of::<T>() as u32,
            batch: sizes.into_iter().chain(graphs).fold(0, mix),
            options: fingerprint(plan.options),
            end,
            checksum: words.fold(end.to_bits(), mix),
        }
    }
}

fn copy<T: Copy>(from: &[T], to: &mut [T]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

/// Whether a saved graph is one that this plan could have left, whatever its checksum says.
fn is_sound(plan: &Plan, record: &Record, progress: &Progress) -> bool {
    let stages = plan.options.corrector_steps + 1 + u32::from(plan.options.solver.is_heun());
    let ordered = [plan.options.start, progress.s, record.clock, plan.controller.end].is_sorted();
    let stage_fits = match record.stage {
        Record::FROZEN => {
            progress.status == Status::Stopped as i32 || failure(progress.status).is_some()
        }
        stage => {
            progress.status == Status::Ok as i32 && (stage < stages || stage == Record::FINISHED)
        }
    };
    ordered && stage_fits
}

/// Saved runs hold this hash, so its recipe is part of the format.
fn fingerprint(options: &Options) -> u64 {
    let mut hash = options.seed;
    let mut add = |values: &[f64]| {
        hash = values.iter().map(|value| value.to_bits()).fold(mix(hash, values.len() as u64), mix);
    };
    for process in [options.process.x, options.process.adj] {
        match process {
            Process::Drift(Schedule::Linear { sigma_min, sigma_max }) => {
                add(&[0.0, sigma_min, sigma_max])
            }
            Process::Drift(Schedule::Cosine { sigma_min, sigma_max, offset }) => {
                add(&[1.0, sigma_min, sigma_max, offset])
            }
            Process::Drift(Schedule::Polynomial { sigma_min, sigma_max, exponent }) => {
                add(&[2.0, sigma_min, sigma_max, exponent])
            }
            Process::Drift(Schedule::Given) => add(&[3.0]),
            Process::Score(sde, prediction) => {
                let (kind, low, high) = match sde {
                    Sde::Vp { beta_min, beta_max } => (4.0, beta_min, beta_max),
                    Sde::SubVp { beta_min, beta_max } => (5.0, beta_min, beta_max),
                    Sde::Ve { sigma_min, sigma_max } => (6.0, sigma_min, sigma_max),
                };
                add(&[kind, low, high, (prediction as u32).into()]);
            }
            Process::Bridge(bridge) => add(&[7.0, bridge.sigma_0, bridge.sigma_1, bridge.c]),
        }
    }
    match &options.control {
        Control::Dvs(c) => {
            let given = [
                c.alpha,
                c.beta,
                c.gamma,
                c.kappa_ref,
                c.dt_base,
                c.dt_min,
                c.dt_max,
                c.eps_num,
                c.eps_bound,
            ];
            add(&given.map(|value| value.unwrap_or(-1.0)));
            add(c.active.as_flattened());
        }
        Control::Grid { rho } => add(&[-1.0, *rho]),
        Control::Times(times) => add(times),
    }
    options
        .preset
        .into_iter()
        .flat_map(|preset| preset.name.bytes())
        .for_each(|byte| add(&[byte.into()]));
    let length = match options.length {
        None => [0, 0],
        Some(Length::Steps(count)) => [1, count],
        Some(Length::Evaluations(count)) => [2, count],
    };
    add(&[options.solver as u32, options.corrector_steps, length[0], length[1]].map(f64::from));
    let denoise = [true, false].map(|value| options.denoise == Some(value));
    add(&[
        options.probability_flow,
        options.is_pooled(),
        options.given_noise,
        denoise[0],
        denoise[1],
    ]
    .map(f64::from));
    add(&[options.langevin.snr, options.langevin.scale_eps, options.start]);
    add(options.snapshot_times);
    hash
}
