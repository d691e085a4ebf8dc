//! The `archive` functions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use brine_data::{Value, dict, words};
use brine_macros::{Params, function};
use brine_wire::{CallError, Context, Result, fail};

use super::members::{self, shown_name, stripped, top_level};
use super::{Archive, Format, Kind, Names, Trim, Unzipping};
use crate::Host;
use crate::host::files;
use crate::host::process::Command;
use crate::registry::module;
use crate::source::{self, Location, Templating, Verification, cache, rendered_path};

module!(Function "archive" contends Nothing: list, is_encrypted, tar, gzip, gunzip, zip, cmd_zip, unzip, cmd_unzip);

/// The names, with patterns replaced by what they match, seen from `cwd`.
fn expanded(names: &Names, cwd: Option<&Path>) -> Vec<PathBuf> {
    let base = cwd.unwrap_or(Path::new(""));
    let expand = |name: &String| match files::glob(&base.join(name)) {
        found if found.is_empty() || !brine_data::glob::is_pattern(name) => vec![name.into()],
        found if name.starts_with('/') => found,
        found => found.iter().map(|path| path.strip_prefix(base).unwrap_or(path).into()).collect(),
    };
    names.0.iter().flat_map(expand).collect()
}

/// With `template`, the paths of a call are themselves templates.
#[derive(Params)]
struct Paths {
    template: Option<String>,
}

impl Paths {
    fn one(&self, host: &Host, path: String) -> Result<String> {
        rendered_path(host, path, Templating::new(self.template.as_deref(), None, None).as_ref())
    }

    fn many(&self, host: &Host, names: Names) -> Result<Names> {
        names.0.into_iter().map(|name| self.one(host, name)).collect::<Result<_>>().map(Names)
    }
}

/// How an archive that is not on the host is fetched.
#[derive(Params)]
struct Origin {
    saltenv: Option<String>,
    source_hash: Option<String>,
    #[default(false)]
    use_etag: bool,
}

impl Origin {
    /// Gives `work` the archive as a file. Only `use_etag` needs a copy in the cache, and `clean` removes that.
    fn with_archive<T>(
        self,
        host: &Host,
        url: &str,
        format: Format,
        clean: bool,
        work: impl FnOnce(&Archive) -> Result<T>,
    ) -> Result<T> {
        let host = host.in_saltenv(self.saltenv.as_deref());
        let how = Verification { use_etag: self.use_etag, ..Verification::optional(self.source_hash) };
        let location = Location::of(url)?;
        let done = match &location {
            Location::Host(path) if how.skip_verify => work(&Archive { path: path.clone(), format }),
            Location::Web if how.use_etag => work(&Archive { path: cache::download(&host, url, &how)?, format }),
            _ => {
                let copy = source::fetch(&host, url, None, &how)?.to_large_scratch(&host)?;
                work(&Archive { path: copy.to_path_buf(), format })
            }
        };
        if clean && !matches!(location, Location::Host(_)) {
            cache::evict(&host, &cache::place(host.controller(), url)?)?;
        }
        done
    }
}

/// List the members of a tar or zip archive, or with `verbose` sort them by kind.
#[function]
fn list(
    host: &Host,
    name: String,
    archive_format: Option<Format>,
    _options: Option<String>,
    #[default(0)] strip_components: usize,
    #[default(false)] clean: bool,
    #[default(false)] verbose: bool,
    #[flatten] origin: Origin,
) -> Result<Value> {
    let format = archive_format.map_or_else(|| Format::guess(&name), Ok)?;
    let listed = origin.with_archive(host, &name, format, clean, |archive| archive.members(host))?;
    let mut members = stripped(&listed, strip_components);
    for member in &mut members {
        member.name = shown_name(&member.name);
    }

    let names = |kind: Option<Kind>| -> BTreeSet<_> {
        members.iter().filter(|member| kind.is_none_or(|kind| kind == member.kind)).map(|member| &member.name).collect()
    };
    if !verbose {
        return Ok(names(None).into());
    }
    let top = |kind| top_level(&members, kind);
    Ok(Value::from(dict! {
        "dirs" => names(Some(Kind::Folder)), "files" => names(Some(Kind::File)), "links" => names(Some(Kind::Link)),
        "top_level_dirs" => top(Kind::Folder), "top_level_files" => top(Kind::File),
        "top_level_links" => top(Kind::Link),
    }))
}

/// Return whether a zip archive needs a password.
#[function]
fn is_encrypted(host: &Host, name: String, #[default(false)] clean: bool, #[flatten] origin: Origin) -> Result<bool> {
    origin.with_archive(host, &name, Format::Zip, clean, Archive::is_encrypted)
}

/// Runs a program that writes at or below `written`, which are relative to `cwd`.
fn run_for_lines(
    host: &Host,
    command: Command,
    written: &[&str],
    cwd: Option<PathBuf>,
    runas: Option<String>,
) -> Result<Vec<String>> {
    if runas.is_none() {
        let base = cwd.as_deref().unwrap_or(Path::new("."));
        for path in written {
            files::resolve(&base.join(path))?;
        }
    }
    let output = host.run(&Command { cwd, merge_output: true, ..command.user(runas) })?.checked()?;
    Ok(output.text().lines().map(String::from).collect())
}

/// Whether tar's options, whose first word needs no dash, tell it to unpack.
fn unpacks(options: &str) -> bool {
    let is_unpacking = |(position, word): (usize, &str)| match word.strip_prefix("--") {
        Some(long) => matches!(long, "extract" | "get"),
        None => (position == 0 || word.starts_with('-')) && word.contains('x'),
    };
    options.split_whitespace().enumerate().any(is_unpacking)
}

/// Where the archive can be listed, checks the folders that its members land in. The program reports any other fault.
fn check_links(host: &Host, archive: &Archive, into: &Path) -> Result<()> {
    match archive.members(host) {
        Ok(listed) if into.is_dir() => members::check_links(into, &listed),
        _ => Ok(()),
    }
}

/// Run tar, with options that end in `f`: `archive.tar czf /tmp/etc.tgz /etc`.
#[function]
fn tar(
    host: &Host,
    options: String,
    tarfile: String,
    sources: Names,
    dest: Option<String>,
    cwd: Option<PathBuf>,
    #[flatten] paths: Paths,
    runas: Option<String>,
) -> Result<Vec<String>> {
    if options.trim().is_empty() {
        fail!("the argument 'options' is empty");
    }
    let tarfile = paths.one(host, tarfile)?;
    let dest = dest.map(|dest| paths.one(host, dest)).transpose()?;
    let folder = dest.as_deref().unwrap_or(".");
    let base = cwd.as_deref().unwrap_or(Path::new("."));
    if unpacks(&options) && runas.is_none() && base.join(&tarfile).is_file() {
        check_links(host, &Archive { path: base.join(&tarfile), format: Format::Tar }, &base.join(folder))?;
    }

    let command = Command::new("tar").args(options.split_whitespace()).arg(&tarfile);
    let command = command.args(dest.iter().flat_map(|dest| ["-C", dest]));
    let command = command.args(expanded(&paths.many(host, sources)?, cwd.as_deref()));
    run_for_lines(host, command, &[&tarfile, folder], cwd, runas)
}

/// Compress a file with gzip.
#[function]
fn gzip(
    host: &Host,
    sourcefile: String,
    #[flatten] paths: Paths,
    runas: Option<String>,
    options: Option<String>,
) -> Result<Vec<String>> {
    let file = paths.one(host, sourcefile)?;
    run_for_lines(host, Command::new("gzip").args(options).args(["--", &file]), &[&file], None, runas)
}

/// Decompress a file with gunzip.
#[function]
fn gunzip(
    host: &Host,
    gzipfile: String,
    #[flatten] paths: Paths,
    runas: Option<String>,
    options: Option<String>,
) -> Result<Vec<String>> {
    let file = paths.one(host, gzipfile)?;
    run_for_lines(host, Command::new("gunzip").args(options).args(["--", &file]), &[&file], None, runas)
}

/// brine packs and unpacks zip files itself, as the user that it runs as.
fn refuse_runas(runas: Option<String>, instead: &str) -> Result<()> {
    match runas {
        Some(user) if !user.is_empty() => {
            Err(CallError::unsupported(format_args!("brine does not support the argument 'runas' here; use {instead}")))
        }
        _ => Ok(()),
    }
}

/// Make a zip archive of files and folders, and list what it holds.
#[function]
fn zip(
    host: &Host,
    zip_file: String,
    sources: Names,
    #[flatten] paths: Paths,
    cwd: Option<PathBuf>,
    runas: Option<String>,
    _zip64: Option<bool>,
) -> Result<Vec<String>> {
    refuse_runas(runas, "archive.cmd_zip")?;
    if sources.0.is_empty() || sources.0.iter().any(String::is_empty) {
        fail!("the argument 'sources' is empty, or holds an empty name");
    }

    let sources = expanded(&paths.many(host, sources)?, cwd.as_deref());
    let members = zip_members(sources, cwd.as_deref())?;
    host.zip(&files::expand_home(&paths.one(host, zip_file)?), &members)?;
    Ok(members.into_iter().map(|(_, name)| name).collect())
}

/// Each source and all below it, with the name that it gets in the archive.
fn zip_members(sources: Vec<PathBuf>, cwd: Option<&Path>) -> Result<Vec<(PathBuf, String)>> {
    let base = cwd.unwrap_or(Path::new("/"));
    let mut members = Vec::new();
    for source in sources {
        if source.is_absolute() == cwd.is_some() {
            fail!("sources must be relative with cwd, and absolute without");
        }
        let path = base.join(source);
        let below = if path.is_dir() { files::walk(&path, None)? } else { Vec::new() };
        for path in [path].into_iter().chain(below.into_iter().map(|entry| entry.path)) {
            let relative = files::normalize(path.strip_prefix(base).unwrap_or(&path));
            let name =
                relative.to_str().context(|| format!("the name {} is not UTF-8; use tar", files::shown(&path)))?;
            let slash = if path.is_dir() { "/" } else { "" };
            if !name.is_empty() {
                members.push((path, format!("{name}{slash}")));
            }
        }
    }
    Ok(members)
}

/// Make a zip archive with the host's zip program.
#[function]
fn cmd_zip(
    host: &Host,
    zip_file: String,
    sources: Names,
    #[flatten] paths: Paths,
    cwd: Option<PathBuf>,
    runas: Option<String>,
) -> Result<Vec<String>> {
    let zip_file = paths.one(host, zip_file)?;
    let command =
        Command::new("zip").args(["-r", &zip_file]).args(expanded(&paths.many(host, sources)?, cwd.as_deref()));
    run_for_lines(host, command, &[&zip_file], cwd, runas)
}

/// Unpack a zip archive into `dest`, and list what was unpacked. As in Salt, `options` count only for `cmd_unzip`.
#[function]
fn unzip(
    host: &Host,
    zip_file: String,
    dest: String,
    excludes: Names,
    _options: Option<String>,
    #[flatten] paths: Paths,
    runas: Option<String>,
    #[default(false)] trim_output: Trim,
    password: Option<String>,
    #[default(true)] extract_perms: bool,
) -> Result<Vec<String>> {
    refuse_runas(runas, "archive.cmd_unzip")?;
    let archive = Archive { path: files::expand_home(&paths.one(host, zip_file)?), format: Format::Zip };
    let how = Unzipping { password, keeps_modes: extract_perms, excludes: excludes.0 };
    let names = host.unzip(&archive, &files::expand_home(&paths.one(host, dest)?), &how)?;
    Ok(trim_output.apply(names, Format::Zip))
}

/// Unpack a zip archive with the host's unzip program.
#[function(lacks(password))]
fn cmd_unzip(
    host: &Host,
    zip_file: String,
    dest: String,
    excludes: Names,
    #[default("")] options: String,
    #[flatten] paths: Paths,
    runas: Option<String>,
    #[default(false)] trim_output: Trim,
) -> Result<Vec<String>> {
    let zip_file = paths.one(host, zip_file)?;
    let dest = paths.one(host, dest)?;
    if runas.is_none() {
        check_links(host, &Archive { path: zip_file.clone().into(), format: Format::Zip }, Path::new(&dest))?;
    }
    let command = Command::new("unzip").args(words::split(&options).context(|| "options")?);
    let command =
        command.args([&zip_file, "-d", &dest]).args((!excludes.0.is_empty()).then_some("-x")).args(excludes.0);
    Ok(trim_output.apply(run_for_lines(host, command, &[&dest], None, runas)?, Format::Zip))
}
