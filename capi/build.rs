//! Gives the shared library the name that programs record. The number is the ABI's.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default().as_str() {
        "linux" | "freebsd" => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libdvs.so.0"),
        "macos" => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libdvs.0.dylib"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
