//! Errors are values: a stable number, and a message that names the field and the fix.

use core::ffi::CStr;
use core::fmt;

/// The kind of an error. The numbers never change.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No error.
    Ok = 0,
    /// An option is out of range, or does not go with another.
    InvalidOption = 1,
    /// A size, a length or a node count is wrong.
    InvalidShape = 2,
    /// An input array holds values that it may not hold.
    InvalidData = 3,
    /// A pointer is null or misaligned, or two buffers overlap.
    InvalidPointer = 4,
    /// A buffer is smaller than the size that the library reported.
    BufferTooSmall = 5,
    /// The model file is damaged, or too new.
    InvalidModel = 6,
    /// The saved run is damaged, too new, or from other options.
    InvalidSave = 7,
    /// This processor lacks the instruction set that was asked for.
    Unsupported = 8,
    /// A callback asked to stop. The run can go on.
    Stopped = 9,
    /// The model returned NaN or infinity.
    NotFinite = 10,
    /// The state would outgrow its floating-point type.
    Overflow = 11,
    /// The smallest default step, or a budget's steps, cannot keep the drift stable.
    TooStiff = 12,
    /// The run needs more than `max_steps` steps.
    StepLimit = 13,
    /// A step is too short to move the clock.
    ClockStalled = 14,
    /// The library broke one of its own invariants.
    Internal = 15,
}

/// Why a call failed, or why one graph of a run froze.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Error {
    /// The kind of error.
    pub status: Status,
    /// The field at fault and the fix.
    pub message: &'static CStr,
    /// The graph's position in the batch, if one graph is at fault.
    pub graph: Option<usize>,
    /// That graph's clock, if it was running.
    pub time: Option<f64>,
}

/// The result of any call that can fail.
pub type Result<T = ()> = core::result::Result<T, Error>;

/// An error that names no graph. It is one pointer, so passing it on costs no code or stack.
pub(crate) type Fault = &'static Cause;

#[derive(Debug, PartialEq)]
pub(crate) struct Cause {
    pub status: Status,
    pub message: &'static CStr,
}

/// The result of an inner call that can fail.
pub(crate) type Checked<T = ()> = core::result::Result<T, Fault>;

/// A [`Fault`]. Its text is a static of its own, which the linker drops with the code that uses it.
macro_rules! fault {
    ($status:ident, $text:expr) => {{
        static TEXT: [u8; $text.len() + 1] =
            *concat!($text, "\0").as_bytes().first_chunk().unwrap();
        const FAULT: $crate::error::Fault =
            &$crate::error::Cause::new($crate::error::Status::$status, &TEXT);
        FAULT
    }};
}

/// Returns a [`Fault`] unless the condition holds. Write it so that NaN fails it. The status is
/// `InvalidOption` unless another is named.
macro_rules! require {
    ($holds:expr, $text:literal $(,)?) => {
        require!(InvalidOption, $holds, $text)
    };
    ($holds:expr, $fault:expr $(,)?) => {
        if $holds { Ok(()) } else { Err($fault) }?
    };
    ($status:ident, $holds:expr, $text:literal $(,)?) => {
        require!($holds, fault!($status, $text))
    };
}

/// Inner loops return `None` where they would otherwise index out of bounds. Set-up rules that
/// out, so this is only ever seen after a fault in the library.
pub(crate) const INTERNAL: Fault = fault!(Internal, "internal error in dvs");

pub(crate) const NOT_BASIC: Fault =
    fault!(Unsupported, "options, arrays: these need the full build, not the basic one");

pub(crate) const NOT_FINITE: Fault =
    fault!(NotFinite, "NaN or infinity in the model's output, its g or noise, or the state");
pub(crate) const OVERFLOW: Fault =
    fault!(Overflow, "the state overflows: take shorter steps, or use f64");
pub(crate) const TOO_STIFF: Fault =
    fault!(TooStiff, "the drift is too stiff: allow more evaluations, or split the span");
pub(crate) const STEP_LIMIT: Fault =
    fault!(StepLimit, "max_steps reached before the end: raise it, or take longer steps");
pub(crate) const CLOCK_STALLED: Fault =
    fault!(ClockStalled, "the step is too short to move the clock: move start nearer to 0");

/// Why a graph froze, from the status number that it remembers.
pub(crate) fn failure(status: i32) -> Option<Fault> {
    const ALL: &[Fault] = &[NOT_FINITE, OVERFLOW, TOO_STIFF, STEP_LIMIT, CLOCK_STALLED];
    ALL.iter().copied().find(|known| known.status as i32 == status)
}

impl Error {
    /// What a drift or hook returns to pause a run.
    pub const STOPPED: Self = fault!(Stopped, "stopped by a callback").error();
}

impl Cause {
    /// It only runs at compile time.
    pub const fn new(status: Status, text: &'static [u8]) -> Self {
        let Ok(message) = CStr::from_bytes_with_nul(text) else { unreachable!() };
        Self { status, message }
    }

    pub const fn error(&self) -> Error {
        Error { status: self.status, message: self.message, graph: None, time: None }
    }

    pub fn in_graph(&self, graph: usize) -> Error {
        Error { graph: Some(graph), ..self.error() }
    }
}

impl From<Fault> for Error {
    #[cold]
    #[inline(never)]
    fn from(fault: Fault) -> Self {
        fault.error()
    }
}

/// Whether `value` is finite and above zero.
#[inline(never)]
pub(crate) fn positive(value: f64) -> bool {
    value > 0.0 && value < f64::INFINITY
}

/// Whether `value` is finite and not below zero.
#[inline(never)]
pub(crate) fn non_negative(value: f64) -> bool {
    value == 0.0 || positive(value)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.graph, self.time) {
            (Some(graph), Some(time)) => write!(f, "graph {graph} at s = {time}: ")?,
            (Some(graph), None) => write!(f, "graph {graph}: ")?,
            _ => {}
        }
        f.write_str(self.message.to_str().unwrap_or_default())
    }
}

impl core::error::Error for Error {}
