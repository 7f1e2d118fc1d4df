//! From C's pointers to Rust's slices, and from Rust's errors to C's.

use core::ffi::{c_char, c_void};

use crate::batch::Batch;
use crate::error::{Checked, Fault, INTERNAL, Result, Status};
use crate::pair::Pair;

/// Why a call failed. Every function that can fail takes one last, which may be null.
#[repr(C)]
pub struct dvs_error {
    /// The status that the call returned.
    pub status: Status,
    /// The field at fault and the fix. The text is static.
    pub message: *const c_char,
    /// The position in the batch of the graph at fault, or -1.
    pub graph: i64,
    /// That graph's clock, or NaN.
    pub time: f64,
}

#[inline(always)]
pub unsafe fn report(to: *mut dvs_error, call: impl FnOnce() -> Result) -> Status {
    write_error(to, &call())
}

#[inline(never)]
unsafe fn write_error(to: *mut dvs_error, result: &Result) -> Status {
    let error = result.as_ref().err().unwrap_or(&const { fault!(Ok, "").error() });
    if !to.is_null() {
        // SAFETY: it is not null, so by the contract it has room for one.
        to.write_unaligned(dvs_error {
            status: error.status,
            message: error.message.as_ptr(),
            graph: error.graph.map_or(-1, |graph| graph as i64),
            time: error.time.unwrap_or(f64::NAN),
        });
    }
    error.status
}

pub const BAD_WORKSPACE: Fault = field!("workspace");

/// The buffers of one call. It refuses any that overlap, unless both are only read.
#[derive(Default)]
pub struct Borrows(heapless::Vec<(usize, usize, bool), 20>);

impl Borrows {
    #[inline(never)]
    fn claim(
        &mut self,
        start: usize,
        bytes: usize,
        aligned: bool,
        writes: bool,
        field: Fault,
    ) -> Checked {
        let end = start.saturating_add(bytes);
        let clear = self
            .0
            .iter()
            .all(|&(from, to, written)| !(writes || written) || end <= from || to <= start);
        let fits = end < usize::MAX && isize::try_from(bytes).is_ok();
        require!(start != 0 && aligned && fits && clear, field);
        self.0.push((start, end, writes)).or(Err(INTERNAL))
    }

    pub unsafe fn read<'a, T>(
        &mut self,
        pointer: *const T,
        count: usize,
        field: Fault,
    ) -> Checked<&'a [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        self.claim(
            pointer.addr(),
            count.saturating_mul(size_of::<T>()),
            pointer.is_aligned(),
            false,
            field,
        )?;
        // SAFETY: by the contract it is this long, and the claim rules out null, misalignment and
        // any writer.
        Ok(core::slice::from_raw_parts(pointer, count))
    }

    pub unsafe fn write<'a, T>(
        &mut self,
        pointer: *mut T,
        count: usize,
        field: Fault,
    ) -> Checked<&'a mut [T]> {
        if count == 0 {
            return Ok(&mut []);
        }
        self.claim(
            pointer.addr(),
            count.saturating_mul(size_of::<T>()),
            pointer.is_aligned(),
            true,
            field,
        )?;
        // SAFETY: as in `read`, and the claim rules out any other reader too.
        Ok(core::slice::from_raw_parts_mut(pointer, count))
    }

    /// Keeps later writes out of an array that a handle reads.
    pub fn keep<'a, T>(&mut self, array: &'a [T]) -> Checked<&'a [T]> {
        // SAFETY: it is a slice already.
        unsafe { self.read(array.as_ptr(), array.len(), field!("batch, options")) }
    }

    /// Keeps later buffers out of memory that is already borrowed.
    pub fn reserve(&mut self, pointer: *mut c_void, size: usize) -> Checked {
        self.claim(pointer.addr(), size, true, true, BAD_WORKSPACE)
    }

    /// Null is an absent array.
    pub unsafe fn read_optional<'a, T>(
        &mut self,
        pointer: *const T,
        count: usize,
        field: Fault,
    ) -> Checked<&'a [T]> {
        self.read(pointer, if pointer.is_null() { 0 } else { count }, field)
    }

    /// Null is an absent array.
    pub unsafe fn write_optional<'a, T>(
        &mut self,
        pointer: *mut T,
        count: usize,
        field: Fault,
    ) -> Checked<&'a mut [T]> {
        self.write(pointer, if pointer.is_null() { 0 } else { count }, field)
    }

    pub unsafe fn one<'a, T>(&mut self, pointer: *mut T, field: Fault) -> Checked<&'a mut T> {
        self.write(pointer, 1, field)?.first_mut().ok_or(INTERNAL)
    }

    pub unsafe fn bytes<'a>(
        &mut self,
        pointer: *mut c_void,
        size: usize,
        field: Fault,
    ) -> Checked<&'a mut [u8]> {
        self.write(pointer.cast(), size, field)
    }

    /// Arrays laid out like the batch's X and A.
    pub unsafe fn read_pair<'a, T>(
        &mut self,
        batch: &Batch,
        [x, adj]: [*const T; 2],
        field: Fault,
    ) -> Checked<Pair<&'a [T]>> {
        let lengths = batch.shape.whole();
        Ok(Pair { x: self.read(x, lengths.x, field)?, adj: self.read(adj, lengths.adj, field)? })
    }

    /// Arrays laid out like the batch's X and A.
    pub unsafe fn write_pair<'a, T>(
        &mut self,
        batch: &Batch,
        [x, adj]: [*mut T; 2],
        field: Fault,
    ) -> Checked<Pair<&'a mut [T]>> {
        let lengths = batch.shape.whole();
        Ok(Pair { x: self.write(x, lengths.x, field)?, adj: self.write(adj, lengths.adj, field)? })
    }
}

/// A struct that is only read.
pub unsafe fn object<'a, T>(pointer: *const T, field: Fault) -> Checked<&'a T> {
    require!(!pointer.is_null() && pointer.is_aligned(), field);
    // SAFETY: it is aligned and not null, so by the contract it points to one.
    Ok(&*pointer)
}

/// The bytes of a short name, or `None` for null. Reading it here needs no `strlen`.
pub unsafe fn name<'a>(text: *const c_char) -> Option<&'a [u8]> {
    let text = core::ptr::NonNull::new(text.cast_mut())?.cast::<u8>();
    // SAFETY: it is a C string, and nothing past its terminator is read.
    let length = (0..64).take_while(|&at| text.add(at).read() != 0).count();
    Some(core::slice::from_raw_parts(text.as_ptr(), length))
}

/// Splits an aligned place for a `T` off the start of `bytes`.
pub fn place<'a, T>(bytes: &mut &'a mut [u8]) -> Checked<&'a mut core::mem::MaybeUninit<T>> {
    let skip = bytes.as_ptr().addr().wrapping_neg() % align_of::<T>();
    let own = bytes.split_off_mut(..skip + size_of::<T>()).ok_or(crate::arena::TOO_SMALL)?;
    // SAFETY: after `skip` bytes there is an aligned place of the right size, borrowed for 'a.
    Ok(unsafe { &mut *own.as_mut_ptr().add(skip).cast() })
}

/// The member of `all` whose number is `wanted`. C may put any number in an enum.
pub fn member<T: Copy>(all: &[T], number: fn(T) -> u32, wanted: u32, unknown: Fault) -> Checked<T> {
    all.iter().copied().find(|&one| number(one) == wanted).ok_or(unknown)
}
