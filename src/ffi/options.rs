//! The options struct, and its translation to Rust's.

use core::ffi::c_char;
use core::mem::offset_of;
use core::ptr::null;

use super::pointers::{Borrows, member, name, object};
use super::process::dvs_process;
use crate::FULL;
use crate::control::{Control, Length, Preset};
use crate::error::{Checked, Fault, INTERNAL, NOT_BASIC};
use crate::process::Schedule;
use crate::sampler::Options;
use crate::simd::InstructionSet;
use crate::solver::{Langevin, Solver};

/// `DVS_AUTO`. It is not NaN, so that a NaN from the caller's arithmetic is refused.
const AUTO: f64 = -1e300;

const BAD_OPTIONS: Fault = field!("options");

/// How step lengths are chosen.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum dvs_control {
    /// From the drift variation. With `steps` or `evaluations`, the library sets kappa_ref and
    /// the step bounds.
    Dvs = 0,
    /// The grid s_k = T (1 - (1 - k/n)^rho), with `steps` or `evaluations`.
    Grid = 1,
    /// Steps end at `times`.
    Times = 2,
}

/// The options of a run. Fill them with dvs_options_init, then change what you need.
///
/// L is the span's length. The arrays that it points to must outlive the run.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct dvs_options {
    /// The size of this struct. Fields past it take their defaults.
    pub size: usize,
    /// Default: a raw drift with g = 0.
    pub process_x: dvs_process,
    pub process_adj: dvs_process,
    /// With the sample index, it decides all noise.
    pub seed: u64,
    /// The clock's first value. Default 0.
    pub start: f64,
    /// Its last value. DVS_AUTO: 1 for a raw drift, 0.9999 for a score SDE, 0.998 for a bridge.
    pub end: f64,
    /// A dvs_solver. Default Euler.
    pub solver: u32,
    /// A dvs_control. Default DVS.
    pub control: u32,
    /// If not 0, the number of steps.
    pub steps: u32,
    /// If not 0, a ceiling on each graph's model calls, the corrector's included.
    pub evaluations: u32,
    /// A grid's power: 1 (the default) is uniform, and 2 quadratic.
    pub rho: f64,
    /// Increasing times, for DVS_CONTROL_TIMES.
    pub times: *const f64,
    pub time_count: usize,
    /// Null, or a row of Table 7 such as "grum/qm9": the paper's controller exactly, pooled.
    pub preset: *const c_char,
    /// The weight of the newest V in Vbar. DVS_AUTO: 0.2.
    pub alpha: f64,
    /// The power in Eq. 15. DVS_AUTO: 0.5.
    pub beta: f64,
    /// After each step both Vbar become gamma times their sum. DVS_AUTO: 0.2.
    pub gamma: f64,
    /// The Vbar at which a step is dt_base long. DVS_AUTO: 1 / L.
    pub kappa_ref: f64,
    /// DVS_AUTO: L / 1000. While all three are automatic, a stiff raw drift gets shorter steps.
    pub dt_base: f64,
    /// DVS_AUTO: dt_base / 5.
    pub dt_min: f64,
    /// DVS_AUTO: 5 dt_base.
    pub dt_max: f64,
    /// Keeps denominators above zero. DVS_AUTO: 1e-12 / L.
    pub eps_num: f64,
    /// A run is over this near to its end. DVS_AUTO: 1e-6 L.
    pub eps_bound: f64,
    /// Up to 8 closed ranges of s, two numbers each, in which steps adapt. None means always.
    pub active: *const f64,
    pub active_count: usize,
    /// The Langevin step's ratio of drift to noise. Default 0.1.
    pub snr: f64,
    /// A factor on its noise. Default 1.
    pub scale_eps: f64,
    /// Langevin steps before each predictor step. Default 0.
    pub corrector_steps: u32,
    /// 1 follows the probability flow of a score SDE.
    pub probability_flow: i32,
    /// 1 leaves the noise out of the last step. Default -1: when a score SDE or a bridge ends.
    pub denoise: i32,
    /// 1 gives the batch one clock, so samples depend on each other. Default -1: with a preset.
    pub pooled: i32,
    /// 1 takes each stage's noise from the request's noise_x and noise_adj.
    pub given_noise: i32,
    /// A graph that needs more steps fails. Default ten million.
    pub max_steps: u32,
    /// Increasing times at which steps end and the state is copied to the snapshots.
    pub snapshot_times: *const f64,
    pub snapshot_count: usize,
    /// A dvs_instruction_set. Default: the fastest.
    pub instruction_set: u64,
}

impl Default for dvs_options {
    fn default() -> Self {
        let rust = Options::drift(Schedule::constant(0.0));
        Self {
            size: size_of::<Self>(),
            process_x: dvs_process::default(),
            process_adj: dvs_process::default(),
            seed: rust.seed,
            start: rust.start,
            end: AUTO,
            solver: rust.solver as u32,
            control: dvs_control::Dvs as u32,
            steps: 0,
            evaluations: 0,
            rho: 1.0,
            times: null(),
            time_count: 0,
            preset: null(),
            alpha: AUTO,
            beta: AUTO,
            gamma: AUTO,
            kappa_ref: AUTO,
            dt_base: AUTO,
            dt_min: AUTO,
            dt_max: AUTO,
            eps_num: AUTO,
            eps_bound: AUTO,
            active: null(),
            active_count: 0,
            snr: rust.langevin.snr,
            scale_eps: rust.langevin.scale_eps,
            corrector_steps: rust.corrector_steps,
            probability_flow: 0,
            denoise: -1,
            pooled: -1,
            given_noise: 0,
            max_steps: rust.max_steps,
            snapshot_times: null(),
            snapshot_count: 0,
            instruction_set: rust.instruction_set as u64,
        }
    }
}

fn check_size(size: usize) -> Checked {
    let known = (offset_of!(dvs_options, process_adj)..=size_of::<dvs_options>()).contains(&size)
        && size.is_multiple_of(4);
    require!(known, "size: pass sizeof *options, from a header no newer than the library");
    Ok(())
}

impl dvs_options {
    /// The fields that a model's methods set.
    pub(super) fn of_method(rust: &Options) -> Self {
        let mut c = Self {
            process_x: dvs_process::of_model(rust.process.x),
            process_adj: dvs_process::of_model(rust.process.adj),
            solver: rust.solver as u32,
            corrector_steps: rust.corrector_steps,
            snr: rust.langevin.snr,
            scale_eps: rust.langevin.scale_eps,
            ..Self::default()
        };
        if let Control::Grid { rho } = rust.control {
            (c.control, c.rho) = (dvs_control::Grid as u32, rho);
        }
        match rust.length {
            Some(Length::Steps(count)) => c.steps = count,
            Some(Length::Evaluations(count)) => c.evaluations = count,
            None => {}
        }
        c
    }

    /// Writes the first `size` bytes.
    pub(super) unsafe fn write(&self, to: *mut Self, size: usize) -> Checked {
        check_size(size)?;
        object(to.cast::<usize>(), BAD_OPTIONS)?;
        // SAFETY: the caller's struct has `size` bytes, and ours has at least as many.
        to.cast::<u8>().copy_from_nonoverlapping(core::ptr::from_ref(self).cast(), size);
        to.cast::<usize>().write(size);
        Ok(())
    }

    /// The caller's options, of any release's size.
    pub(super) unsafe fn read<'a>(
        from: *const Self,
        borrows: &mut Borrows,
    ) -> Checked<Options<'a>> {
        let mut options = Options::drift(Schedule::Given);
        Self::read_into(from, borrows, &mut options)?;
        Ok(options)
    }

    /// The same, with no second copy of them on the stack. `to` starts as the defaults.
    #[inline(never)]
    pub(super) unsafe fn read_into<'a>(
        from: *const Self,
        borrows: &mut Borrows,
        to: &mut Options<'a>,
    ) -> Checked {
        let size = *object(from.cast::<usize>(), BAD_OPTIONS)?;
        check_size(size)?;
        let mut c = Self::default();
        // SAFETY: as in `write`, and every field may hold any bits.
        core::ptr::from_mut(&mut c).cast::<u8>().copy_from_nonoverlapping(from.cast(), size);
        to.process.x = c.process_x.to_rust()?;
        to.process.adj = c.process_adj.to_rust()?;
        let unknown = fault!(InvalidOption, "solver: not a dvs_solver");
        to.solver = member(&Solver::ALL, |one| one as u32, c.solver, unknown)?;
        c.control(borrows, &mut to.control)?;
        require!(FULL || c.preset.is_null(), NOT_BASIC);
        if FULL && let Some(name) = name(c.preset) {
            to.preset = Preset::named(name);
            require!(
                to.preset.is_some(),
                "preset: must be grum/{qm9,zinc250k,planar,sbm} or gdss/{qm9,ego_small,grid,community_small}"
            );
        }
        require!(c.steps == 0 || c.evaluations == 0, "steps, evaluations: give one of the two");
        to.length = match (c.steps, c.evaluations) {
            (0, 0) => None,
            (0, calls) => Some(Length::Evaluations(calls)),
            (steps, _) => Some(Length::Steps(steps)),
        };
        require!(
            matches!(
                [c.probability_flow, c.given_noise, c.denoise, c.pooled],
                [0 | 1, 0 | 1, -1..=1, -1..=1]
            ),
            "probability_flow, denoise, pooled, given_noise: must be 0 or 1"
        );
        (to.probability_flow, to.given_noise) = (c.probability_flow == 1, c.given_noise == 1);
        to.denoise = (c.denoise >= 0).then_some(c.denoise == 1);
        to.pooled = (c.pooled >= 0).then_some(c.pooled == 1);
        (to.corrector_steps, to.max_steps, to.seed) = (c.corrector_steps, c.max_steps, c.seed);
        to.langevin = Langevin { snr: c.snr, scale_eps: c.scale_eps };
        (to.start, to.end) = (c.start, given(c.end));
        to.snapshot_times =
            borrows.read(c.snapshot_times, c.snapshot_count, field!("snapshot_times"))?;
        to.instruction_set = to_instruction_set(c.instruction_set.try_into().unwrap_or(u32::MAX))?;
        Ok(())
    }

    /// An option that belongs to another control would be ignored, so it is refused.
    unsafe fn control<'a>(&self, borrows: &mut Borrows, to: &mut Control<'a>) -> Checked {
        let Control::Dvs(dvs) = to else { return Err(INTERNAL) };
        let ranges = borrows.read(self.active.cast(), self.active_count, field!("active"))?;
        require!(dvs.active.extend_from_slice(ranges).is_ok(), "active: at most 8 ranges");
        let mut any = !ranges.is_empty();
        for (to, from) in [
            (&mut dvs.alpha, &self.alpha),
            (&mut dvs.beta, &self.beta),
            (&mut dvs.gamma, &self.gamma),
            (&mut dvs.kappa_ref, &self.kappa_ref),
            (&mut dvs.dt_base, &self.dt_base),
            (&mut dvs.dt_min, &self.dt_min),
            (&mut dvs.dt_max, &self.dt_max),
            (&mut dvs.eps_num, &self.eps_num),
            (&mut dvs.eps_bound, &self.eps_bound),
        ]
        .iter_mut()
        {
            **to = given(**from);
            any |= to.is_some();
        }
        let is = |control: dvs_control| self.control == control as u32;
        require!(self.control <= dvs_control::Times as u32, "control: not a dvs_control");
        require!(
            is(dvs_control::Dvs) || !any,
            "kappa_ref, gamma, dt_base and their kin: need the DVS control"
        );
        require!(is(dvs_control::Grid) || self.rho == 1.0, "rho: needs the grid control");
        require!(is(dvs_control::Times) || self.time_count == 0, "times: need the times control");
        if is(dvs_control::Grid) {
            *to = Control::Grid { rho: self.rho };
        } else if is(dvs_control::Times) {
            *to = Control::Times(borrows.read(self.times, self.time_count, field!("times"))?);
        }
        Ok(())
    }
}

fn given(value: f64) -> Option<f64> {
    (value.to_bits() != AUTO.to_bits()).then_some(value)
}

pub(super) fn to_instruction_set(number: u32) -> Checked<InstructionSet> {
    member(
        &InstructionSet::ALL,
        |one| one as u32,
        number,
        fault!(InvalidOption, "instruction_set: not a dvs_instruction_set"),
    )
}

export! {
    /// Fills `options` with the defaults. `size` is `sizeof *options`.
    fn dvs_options_init(options: *mut dvs_options, size: usize) {
        Ok(dvs_options::default().write(options, size)?)
    }
}

/// 1 if this processor has the dvs_instruction_set, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn dvs_has_instruction_set(instruction_set: u32) -> i32 {
    #[cfg(dvs_plant_panic)]
    assert!(instruction_set != 77);
    to_instruction_set(instruction_set).and_then(crate::simd::Level::new).is_ok().into()
}
