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

/// The ways in which a running graph can freeze. A graph remembers only the status.
const FAILURES: [(Status, &CStr); 5] = [
    (Status::NotFinite, c"NaN or infinity in the model's output, its g or noise, or the state"),
    (Status::Overflow, c"the state overflows: take shorter steps, or use f64"),
    (Status::TooStiff, c"the drift is too stiff: allow more evaluations, or split the span"),
    (Status::StepLimit, c"max_steps reached before the end: raise it, or take longer steps"),
    (Status::ClockStalled, c"the step is too short to move the clock: move start nearer to 0"),
];

impl Error {
    /// Inner loops return `None` where they would otherwise index out of bounds. Set-up rules
    /// that out, so this is only ever seen after a fault in the library.
    pub(crate) const INTERNAL: Self = Self::new(Status::Internal, c"internal error in dvs");

    /// What a drift or hook returns to pause a run.
    pub const STOPPED: Self = Self::new(Status::Stopped, c"stopped by a callback");

    pub(crate) const fn new(status: Status, message: &'static CStr) -> Self {
        Self { status, message, graph: None, time: None }
    }

    /// The error of a graph that froze with this status number.
    pub(crate) fn failure(status: i32) -> Self {
        let known = FAILURES.iter().find(|(known, _)| *known as i32 == status);
        known.map_or(Self::INTERNAL, |&(status, message)| Self::new(status, message))
    }

    pub(crate) fn in_graph(self, graph: usize) -> Self {
        Self { graph: Some(graph), ..self }
    }
}

impl Status {
    /// Fails with this status and `message` unless `holds`.
    pub(crate) fn unless(self, holds: bool, message: &'static CStr) -> Result {
        if holds { Ok(()) } else { Err(Error::new(self, message)) }
    }
}

/// Refuses an option unless `holds`. Write the condition so that NaN fails it.
pub(crate) fn require(holds: bool, message: &'static CStr) -> Result {
    Status::InvalidOption.unless(holds, message)
}

/// Whether `value` is finite and above zero.
pub(crate) fn positive(value: f64) -> bool {
    value > 0.0 && value.is_finite()
}

/// Whether `value` is finite and not below zero.
pub(crate) fn non_negative(value: f64) -> bool {
    value >= 0.0 && value.is_finite()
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
