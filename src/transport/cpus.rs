//! The CPUs that a shim can be built for. The build script reads this file too.

/// What `uname -m` prints, and the Rust target for it.
pub const MUSL_TARGETS: [(&str, &str); 6] = [
    ("x86_64", "x86_64-unknown-linux-musl"),
    ("aarch64", "aarch64-unknown-linux-musl"),
    ("armv7l", "armv7-unknown-linux-musleabihf"),
    ("i686", "i686-unknown-linux-musl"),
    ("ppc64le", "powerpc64le-unknown-linux-musl"),
    ("riscv64", "riscv64gc-unknown-linux-musl"),
];
