//! The C ABI. Each function checks its pointers, then calls safe code.
//!
//! The comments on exported items become `include/dvs.h`. The safety contract is the same for all
//! of them: a pointer is null, or valid for the length that the batch or its count gives.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments)]
// A field that shares the comment of the one before it has none of its own.
#![allow(missing_docs)]
// Each function is one unsafe scope, under the contract above. Most only pass it on; each raw read
// or write has its reason beside it.
#![allow(unsafe_op_in_unsafe_fn)]

/// Exports a function whose errors leave by `?`. With two names it exports an f32 and an f64
/// function, in whose one body `T` is the float type.
macro_rules! export {
    ($(#[$doc:meta])* fn $single:ident, $double:ident<$float:ident> $arguments:tt $body:block) => {
        mod $single {
            use super::*;
            type $float = f32;
            export!($(#[$doc])* fn $single $arguments $body);
        }
        mod $double {
            use super::*;
            type $float = f64;
            export!(#[doc = " The same in double precision."] fn $double $arguments $body);
        }
    };
    ($(#[$doc:meta])* fn $function:ident($($name:ident: $type:ty),* $(,)?) $body:block) => {
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $function(
            $($name: $type,)*
            error: *mut $crate::ffi::pointers::dvs_error,
        ) -> $crate::error::Status {
            $crate::ffi::pointers::report(error, || $body)
        }
    };
}

/// The fault of a bad pointer in this field.
macro_rules! field {
    ($name:literal) => {
        fault!(InvalidPointer, concat!($name, ": null, misaligned or overlapping"))
    };
}

mod arrays;
mod forward;
mod handle;
mod lone;
mod model;
mod options;
mod pointers;
mod process;
mod request;
mod sampler;

pub use arrays::{dvs_arrays, dvs_batch};
pub use options::dvs_options;
pub use request::dvs_request;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn dvs_version() -> *const core::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
