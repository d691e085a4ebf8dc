//! Compiles the shim library into a static executable, with a nested cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use object::{Object, ObjectSection};

use crate::{Result, watch};

/// The crates beside `brine-shim` that go into the executable.
const SHARED_CRATES: [&str; 3] = ["data", "macros", "wire"];

/// A release is built for its size on the wire. Unwinding would add a third to it, so there a bug ends the shim,
/// and the host fails with the panic's message.
const PROFILES: &str = r#"
[profile.dev]
debug = false
strip = true
package.sha2.opt-level = 2

[profile.release]
opt-level = "z"
panic = "abort"
lto = true
codegen-units = 1
strip = true
package.sha2.opt-level = 3
"#;

/// A generated package whose `main` calls the shim. The workspace cannot hold it, because
/// `cargo install --git` refuses to choose between two packages with executables.
pub struct Package {
    manifest: PathBuf,
    target_dir: PathBuf,
    release: bool,
}

impl Package {
    pub fn write(out_dir: &Path, release: bool) -> Result<Self> {
        let folder = out_dir.join("package");
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("src/main.rs"), "fn main() -> std::process::ExitCode { brine_shim::main() }\n")?;
        fs::write(folder.join("Cargo.toml"), manifest()?)?;
        let lock_file = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("Cargo.lock");
        if lock_file.exists() {
            fs::write(folder.join("Cargo.lock"), fs::read(lock_file)?)?;
        }
        // OUT_DIR is TARGET/PROFILE/build/PACKAGE/out. Builds and clippy runs share TARGET/shim.
        let target_dir = out_dir.ancestors().nth(4).unwrap_or(out_dir).join("shim");
        Ok(Self { manifest: folder.join("Cargo.toml"), target_dir, release })
    }

    /// Returns the executable.
    pub fn build(&self, target: &str) -> Result<Vec<u8>> {
        let mut flags = vec!["-Ctarget-feature=+crt-static", "-Crelocation-model=static"];
        if self.release {
            flags.push("-Cforce-unwind-tables=no");
        }
        if target.contains("musl") {
            flags.push("-Clinker=rust-lld");
        }
        let status = Command::new(env::var("CARGO")?)
            .args(["build", "--target", target, "--profile", if self.release { "release" } else { "dev" }])
            .arg("--manifest-path")
            .arg(&self.manifest)
            // The outer cargo holds the lock on its own folders.
            .env("CARGO_TARGET_DIR", &self.target_dir)
            .env("CARGO_BUILD_BUILD_DIR", &self.target_dir)
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
            .env("BRINE_FOR_HOSTS", "1")
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove("CLIPPY_ARGS")
            .status()?;
        if !status.success() {
            return Err(format!("the shim did not compile for {target}; the compiler's messages follow").into());
        }
        let folder = self.target_dir.join(target).join(if self.release { "release" } else { "debug" });
        let executable = fs::read(folder.join("brine-shim"))?;
        if self.release { without_unwind_tables(executable) } else { Ok(executable) }
    }
}

/// Nothing reads them where a panic aborts, but the linker keeps them. As zeros they cost nothing on the wire.
fn without_unwind_tables(mut executable: Vec<u8>) -> Result<Vec<u8>> {
    let file = object::File::parse(&*executable)?;
    let ranges = [".eh_frame", ".eh_frame_hdr"].map(|name| file.section_by_name(name)?.file_range());
    for (start, size) in ranges.into_iter().flatten() {
        executable[start as usize..][..size as usize].fill(0);
    }
    Ok(executable)
}

fn manifest() -> Result<String> {
    let mut text = format!(
        "[package]\nname = \"brine-shim-main\"\nedition = \"2024\"\n[workspace]\n{PROFILES}\n\
         [[bin]]\nname = \"brine-shim\"\npath = \"src/main.rs\"\n[dependencies]\n{}[patch.crates-io]\n",
        path_dependency("shim")?
    );
    for name in SHARED_CRATES {
        text += &path_dependency(name)?;
    }
    Ok(text)
}

/// A line of the manifest. Each crate's build script tells its folder, and the shim is rebuilt when that changes.
fn path_dependency(name: &str) -> Result<String> {
    let folder = env::var(format!("DEP_BRINE_{}_FOLDER", name.to_uppercase()))?;
    watch(&Path::new(&folder).join("src"));
    watch(&Path::new(&folder).join("Cargo.toml"));
    Ok(format!("brine-{name}.path = \"{}\"\n", folder.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// The musl target if it is installed, or else this machine's own target if it is Linux on the same CPU.
pub fn installed_target(musl_target: &str) -> Result<Option<String>> {
    let sysroot = Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]).output()?.stdout;
    let targets = Path::new(String::from_utf8(sysroot)?.trim_end()).join("lib/rustlib");
    watch(&targets.join("components"));
    if targets.join(musl_target).is_dir() {
        return Ok(Some(musl_target.into()));
    }
    let host = env::var("HOST")?;
    let has_same_cpu = host.split('-').next() == musl_target.split('-').next();
    Ok((host.contains("-linux-") && has_same_cpu).then_some(host))
}
