//! The shim executables that the build embedded.

use std::io::{self, Read};

use super::cpus::MUSL_TARGETS;

/// A static executable for Linux on one CPU.
pub struct Shim {
    /// As `uname -m` prints it.
    pub cpu: &'static str,
    pub gzipped: &'static [u8],
    pub(super) xz: &'static [u8],
    pub(super) hash: &'static str,
    pub(super) size: usize,
    pub(super) cksum: u32,
}

pub static SHIMS: &[Shim] = include!(concat!(env!("OUT_DIR"), "/shims.rs"));

impl Shim {
    pub fn executable(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size);
        flate2::read::GzDecoder::new(self.gzipped).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// As `uname -sm` prints it.
    pub(super) fn platform(&self) -> String {
        format!("Linux {}", self.cpu)
    }
}

/// What to tell the user about a platform that has no shim in this build.
pub(super) fn explain_missing(platform: &str) -> String {
    let built = SHIMS.iter().map(|shim| shim.cpu).collect::<Vec<_>>().join(", ");
    let advice = match MUSL_TARGETS.iter().find(|(cpu, _)| platform.strip_prefix("Linux ") == Some(cpu)) {
        Some((cpu, target)) => {
            let package = if matches!(*cpu, "x86_64" | "aarch64") { ", or install a release's package" } else { "" };
            format!("Run `rustup target add {target}` and install brine again{package}")
        }
        None => "Only raw commands (-r) work there".into(),
    };
    format!("the host is {platform}, and this brine has shims only for Linux on {built}. {advice}")
}
