//! Tells the crate when its target is a Cortex-M with a floating-point unit, which stable `cfg`
//! cannot express.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    let cortex = target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main");
    if cortex && target.ends_with("eabihf") {
        println!("cargo::rustc-cfg=dvs_cortex_fpu");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
