//! Tells the crate when it may use a Cortex-M's floating-point unit from inline assembly, which
//! stable `cfg` cannot express. `.cargo/config.toml` has the flag that allows it.
//!
//! It also selects the basic build of the C library. That takes features away, so it is no cargo feature.

fn main() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let target = variable("TARGET");
    let cortex = target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main");
    if cortex && target.ends_with("eabihf") && variable("CARGO_ENCODED_RUSTFLAGS").contains("+vfp2")
    {
        println!("cargo::rustc-cfg=dvs_cortex_fpu");
    }
    if variable("DVS_BASIC") == "1" && !variable("CARGO_FEATURE_FFI").is_empty() {
        println!("cargo::rustc-cfg=dvs_basic");
    }
    println!("cargo::rerun-if-env-changed=DVS_BASIC");
    println!("cargo::rerun-if-changed=build.rs");
}
