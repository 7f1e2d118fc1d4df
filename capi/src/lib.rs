//! The C libraries: the `dvs-sampler` crate's C ABI, and a panic handler.

#![no_std]

extern crate kernel;

// Unwinding builds, which are only for development, take their panic runtime from `std`.
#[cfg(not(panic = "abort"))]
extern crate std;

// For `memcpy` and its kin, and `abort`. Firmware and WebAssembly bring their own.
#[cfg(all(panic = "abort", any(unix, windows)))]
#[cfg_attr(unix, link(name = "c"))]
#[cfg_attr(all(windows, target_env = "msvc"), link(name = "msvcrt"))]
unsafe extern "C" {
    // The proof of no panic links only if every call to this undefined symbol is optimised away.
    #[cfg_attr(dvs_prove_no_panic, link_name = "dvs_a_panic_is_reachable")]
    safe fn abort() -> !;
}

#[cfg(all(panic = "abort", not(any(unix, windows))))]
fn abort() -> ! {
    loop {
        core::hint::spin_loop();
    }
}

#[cfg(panic = "abort")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}
