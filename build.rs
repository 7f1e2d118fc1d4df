//! Tells the crate when it may use a Cortex-M's floating-point unit from inline assembly, which
//! stable `cfg` cannot express. `.cargo/config.toml` has the flag that allows it.

fn main() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let target = variable("TARGET");
    let cortex = target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main");
    if cortex && target.ends_with("eabihf") && variable("CARGO_ENCODED_RUSTFLAGS").contains("+vfp2")
    {
        println!("cargo::rustc-cfg=dvs_cortex_fpu");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
