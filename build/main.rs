//! Embeds a static shim for each CPU that this toolchain can build for.

mod compile;
#[path = "../src/transport/cpus.rs"]
mod cpus;

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use flate2::{Compression, write::GzEncoder};
use liblzma::stream::{Check, Filters, LzmaOptions, PRESET_EXTREME, Stream};
use liblzma::write::XzEncoder;
use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A folder of ready-made shims, each named after its CPU. They replace the ones that would be compiled.
const PREBUILT: &str = "BRINE_PREBUILT_SHIMS";

fn main() {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    if let Err(error) = embed_shims() {
        println!("cargo::error={error}");
    }
}

fn embed_shims() -> Result<()> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";
    let package = compile::Package::write(&out_dir, release)?;
    let mut entries = String::new();
    for (cpu, musl_target) in cpus::MUSL_TARGETS {
        let prebuilt_path = prebuilt(cpu)?;
        let target = compile::installed_target(musl_target)?;
        let executable = match (prebuilt_path, target) {
            (Some(path), _) => fs::read(path)?,
            (None, Some(target)) => package.build(&target)?,
            (None, None) => continue,
        };
        writeln!(entries, "{},", pack(cpu, &executable, &out_dir, release)?)?;
    }
    if entries.is_empty() {
        return Err("brine needs a Linux target for its shim: run \
            `rustup target add x86_64-unknown-linux-musl aarch64-unknown-linux-musl` and build again"
            .into());
    }
    fs::write(out_dir.join("shims.rs"), format!("&[{entries}]"))?;
    Ok(())
}

fn prebuilt(cpu: &str) -> Result<Option<PathBuf>> {
    let Some(folder) = env::var_os(PREBUILT).map(PathBuf::from) else { return Ok(None) };
    if !folder.is_dir() {
        return Err(format!("{PREBUILT} names {}, which is not a folder", folder.display()).into());
    }
    watch(&folder);
    Ok(Some(folder.join(cpu)).filter(|path| path.exists()))
}

/// Compresses a shim into `out_dir`, and returns the Rust expression that describes it.
fn pack(cpu: &str, executable: &[u8], out_dir: &Path, release: bool) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), if release { Compression::best() } else { Compression::fast() });
    encoder.write_all(executable)?;
    let gzipped = encoder.finish()?;

    let gzip = out_dir.join(format!("shim-{cpu}.gz"));
    let xz = out_dir.join(format!("shim-{cpu}.xz"));
    fs::write(&gzip, &gzipped)?;
    fs::write(&xz, xz_of(cpu, executable, release)?)?;

    let hash = hex::encode(&Sha256::digest(&gzipped)[..12]);
    let size = executable.len();
    let cksum = posix_cksum(executable);
    Ok(format!(
        "Shim {{ cpu: {cpu:?}, hash: {hash:?}, size: {size}, cksum: {cksum}, \
         gzipped: include_bytes!({gzip:?}), xz: include_bytes!({xz:?}) }}"
    ))
}

fn xz_of(cpu: &str, executable: &[u8], release: bool) -> Result<Vec<u8>> {
    let mut options = LzmaOptions::new_preset(if release { 6 | PRESET_EXTREME } else { 0 })?;
    let mut filters = Filters::new();
    if matches!(cpu, "x86_64" | "i686") {
        filters.x86();
    }
    filters.lzma2(options.literal_context_bits(2).position_bits(0));
    let mut encoder = XzEncoder::new_stream(Vec::new(), Stream::new_stream_encoder(&filters, Check::Crc32)?);
    encoder.write_all(executable)?;
    Ok(encoder.finish()?)
}

/// What cksum(1) prints: the CRC of the bytes followed by their count.
fn posix_cksum(bytes: &[u8]) -> u32 {
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_CKSUM);
    let mut digest = crc.digest();
    digest.update(bytes);
    let count = bytes.len() as u64;
    let significant_bytes = 8 - count.leading_zeros() as usize / 8;
    digest.update(&count.to_le_bytes()[..significant_bytes]);
    digest.finalize()
}

fn watch(path: &Path) {
    // Cargo counts a missing path as changed on every build.
    if path.exists() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}
