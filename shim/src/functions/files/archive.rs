//! Lists, packs and unpacks archives.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use brine_data::{Value, dict};
use brine_macros::{Params, function};
use brine_wire::{Context, FromArg, Result, fail};

use crate::Host;
use crate::host::files::archive::{self, Archive, Format, Kind, Trim, Unzipping};
use crate::host::files::{self, UserPath};
use crate::host::process::Command;
use crate::registry::module;
use crate::source::checksum::base_name;
use crate::source::{self, Location, Verification};

module!(Function "archive" contends Nothing: list, is_encrypted, tar, gzip, gunzip, zip, cmd_zip, unzip, cmd_unzip);

/// A list, or text with commas.
struct Names(Vec<String>);

impl FromArg for Names {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::Str(text) => Ok(Self(text.split(',').map(|name| name.trim().into()).collect())),
            other => Vec::from_arg(other).map(Self),
        }
    }

    fn absent() -> Option<Self> {
        Some(Self(Vec::new()))
    }
}

impl Names {
    /// With patterns replaced by what they match, seen from `cwd`.
    fn expanded(&self, cwd: Option<&Path>) -> Vec<PathBuf> {
        let base = cwd.unwrap_or(Path::new(""));
        let expand = |name: &String| match files::glob(&base.join(name)) {
            found if found.is_empty() || !brine_data::glob::is_pattern(name) => vec![name.into()],
            found if name.starts_with('/') => found,
            found => found.iter().map(|path| path.strip_prefix(base).unwrap_or(path).into()).collect(),
        };
        self.0.iter().flat_map(expand).collect()
    }
}

#[derive(Params)]
struct Origin {
    saltenv: Option<String>,
    source_hash: Option<String>,
}

impl Origin {
    fn with<T>(self, host: &Host, url: &str, format: Format, work: impl FnOnce(&Archive) -> Result<T>) -> Result<T> {
        if let (Location::Host(path), None) = (Location::of(url)?, &self.source_hash) {
            return work(&Archive { path, format });
        }
        let host = host.in_saltenv(self.saltenv.as_deref());
        let copy =
            source::fetch(&host, url, None, &Verification::optional(self.source_hash))?.to_scratch(&host, None, "")?;
        work(&Archive { path: copy.to_path_buf(), format })
    }
}

/// List the members of a tar or zip archive, or with `verbose` sort them by kind.
#[function(ignores(options, clean, use_etag))]
fn list(
    host: &Host,
    name: String,
    archive_format: Option<Format>,
    #[keyword]
    #[default(0)]
    strip_components: usize,
    #[default(false)] verbose: bool,
    #[flatten] origin: Origin,
) -> Result<Value> {
    let format = archive_format.map_or_else(|| Format::guess(base_name(&name)), Ok)?;
    let members =
        archive::stripped(&origin.with(host, &name, format, |archive| archive.members(host))?, strip_components);
    let names = |kind: Option<Kind>| -> BTreeSet<_> {
        members.iter().filter(|member| kind.is_none_or(|kind| kind == member.kind)).map(|member| &member.name).collect()
    };
    if !verbose {
        return Ok(names(None).into());
    }
    let top = |kind| archive::top_level(&members, kind);
    Ok(Value::from(dict! {
        "dirs" => names(Some(Kind::Folder)), "files" => names(Some(Kind::File)), "links" => names(Some(Kind::Link)),
        "top_level_dirs" => top(Kind::Folder), "top_level_files" => top(Kind::File), "top_level_links" => top(Kind::Link),
    }))
}

/// Return whether a zip archive needs a password.
#[function(ignores(clean, use_etag))]
fn is_encrypted(
    host: &Host,
    name: String,
    #[keyword]
    #[flatten]
    origin: Origin,
) -> Result<bool> {
    origin.with(host, &name, Format::Zip, Archive::is_encrypted)
}

fn lines(host: &Host, command: Command, cwd: Option<PathBuf>, runas: Option<String>) -> Result<Vec<String>> {
    let output = host.run(&Command { cwd, merge_output: true, ..command.user(runas) })?.checked()?;
    Ok(output.text().lines().map(String::from).collect())
}

/// Run tar, with options that end in `f`: `archive.tar czf /tmp/etc.tgz /etc`.
#[function(lacks(template))]
fn tar(
    host: &Host,
    options: String,
    tarfile: String,
    sources: Names,
    dest: Option<String>,
    cwd: Option<PathBuf>,
    #[keyword] runas: Option<String>,
) -> Result<Vec<String>> {
    let command = Command::new("tar").args(options.split_whitespace()).arg(tarfile);
    let command = command.args(dest.iter().flat_map(|dest| ["-C", dest])).args(sources.expanded(cwd.as_deref()));
    lines(host, command, cwd, runas)
}

/// Compress a file with gzip.
#[function(lacks(template))]
fn gzip(
    host: &Host,
    sourcefile: String,
    #[keyword] runas: Option<String>,
    options: Option<String>,
) -> Result<Vec<String>> {
    lines(host, Command::new("gzip").args(options).args(["--", &sourcefile]), None, runas)
}

/// Decompress a file with gunzip.
#[function(lacks(template))]
fn gunzip(
    host: &Host,
    gzipfile: String,
    #[keyword] runas: Option<String>,
    options: Option<String>,
) -> Result<Vec<String>> {
    lines(host, Command::new("gunzip").args(options).args(["--", &gzipfile]), None, runas)
}

/// Make a zip archive of files and folders, and list what it holds.
#[function(lacks(template, runas), ignores(zip64))]
fn zip(host: &Host, zip_file: UserPath, sources: Names, #[keyword] cwd: Option<PathBuf>) -> Result<Vec<String>> {
    let (base, mut members) = (cwd.clone().unwrap_or("/".into()), Vec::new());
    for source in sources.expanded(cwd.as_deref()) {
        if source.is_absolute() == cwd.is_some() {
            fail!("sources must be relative with cwd, and absolute without");
        }
        let path = base.join(source);
        let below = if path.is_dir() { files::walk(&path, None)? } else { Vec::new() };
        for path in [path].into_iter().chain(below.into_iter().map(|entry| entry.path)) {
            let name = files::normalize(path.strip_prefix(&base).unwrap_or(&path)).display().to_string();
            let slash = if path.is_dir() { "/" } else { "" };
            members.extend((!name.is_empty()).then(|| (path, name + slash)));
        }
    }
    host.zip(&zip_file.0, &members).map(|()| members.into_iter().map(|(_, name)| name).collect())
}

/// Make a zip archive with the host's zip program.
#[function(lacks(template))]
fn cmd_zip(
    host: &Host,
    zip_file: String,
    sources: Names,
    #[keyword] cwd: Option<PathBuf>,
    runas: Option<String>,
) -> Result<Vec<String>> {
    lines(host, Command::new("zip").args(["-r", &zip_file]).args(sources.expanded(cwd.as_deref())), cwd, runas)
}

/// Unpack a zip archive into `dest`, and list what was unpacked.
#[function(lacks(template, runas), ignores(options))]
fn unzip(
    host: &Host,
    zip_file: UserPath,
    dest: UserPath,
    excludes: Names,
    #[keyword]
    #[default(false)]
    trim_output: Trim,
    password: Option<String>,
    #[default(true)] extract_perms: bool,
) -> Result<Vec<String>> {
    let how = Unzipping { password, keeps_modes: extract_perms, excludes: excludes.0 };
    Ok(trim_output.apply(host.unzip(&Archive { path: zip_file.0, format: Format::Zip }, &dest.0, &how)?, Format::Zip))
}

/// Unpack a zip archive with the host's unzip program.
#[function(lacks(template, password))]
fn cmd_unzip(
    host: &Host,
    zip_file: String,
    dest: String,
    excludes: Names,
    #[default("")] options: String,
    #[keyword] runas: Option<String>,
    #[default(false)] trim_output: Trim,
) -> Result<Vec<String>> {
    let command = Command::new("unzip").args(shell_words::split(&options).context(|| "options")?);
    let command =
        command.args([&zip_file, "-d", &dest]).args((!excludes.0.is_empty()).then_some("-x")).args(excludes.0);
    Ok(trim_output.apply(lines(host, command, None, runas)?, Format::Zip))
}
