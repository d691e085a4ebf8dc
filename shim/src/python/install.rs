//! Finds the interpreter, and keeps the bridge and the site's sources in a folder that is named after their hash.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use brine_data::{Dict, Value, dict};
use brine_wire::{Answer, CallError, Context, Digest, Question, Result, frame};

use crate::{Host, registry};

/// The second is all that RHEL 8 has by default.
const PROGRAMS: [&str; 2] = ["python3", "/usr/libexec/platform-python"];
const PREFIX: &str = "python-";
/// As long as an unused shim is kept.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

macro_rules! embedded {
    ($($path:literal),+ $(,)?) => { &[$(($path, include_str!(concat!("bridge/", $path)))),+] };
}

const BRIDGE: &[(&str, &str)] = embedded![
    "brine_bridge/__init__.py",
    "brine_bridge/calls.py",
    "brine_bridge/dunders.py",
    "brine_bridge/environment.py",
    "brine_bridge/failures.py",
    "brine_bridge/frames.py",
    "brine_bridge/imports.py",
    "brine_bridge/link.py",
    "brine_bridge/loader.py",
    "brine_bridge/logs.py",
    "brine_bridge/operations.py",
    "brine_bridge/serve.py",
    "brine_bridge/states.py",
    "salt/__init__.py",
    "salt/_compat.py",
    "salt/exceptions.py",
    "salt/serializers/__init__.py",
    "salt/serializers/json.py",
    "salt/serializers/yaml.py",
    "salt/utils/__init__.py",
    "salt/utils/args.py",
    "salt/utils/atomicfile.py",
    "salt/utils/data.py",
    "salt/utils/decorators/__init__.py",
    "salt/utils/decorators/path.py",
    "salt/utils/dictdiffer.py",
    "salt/utils/dictupdate.py",
    "salt/utils/files.py",
    "salt/utils/functools.py",
    "salt/utils/json.py",
    "salt/utils/network.py",
    "salt/utils/odict.py",
    "salt/utils/path.py",
    "salt/utils/platform.py",
    "salt/utils/stringutils.py",
    "salt/utils/versions.py",
    "salt/utils/yaml.py",
    "start.py",
];

/// The Python executable. `needed_by` is for the message where there is none.
pub fn program(host: &Host, needed_by: &str) -> Result<PathBuf> {
    let setup = host.python();
    let names = setup.interpreter.as_deref().map_or(PROGRAMS.to_vec(), |chosen| vec![chosen]);
    names.iter().find_map(|name| host.which(name)).ok_or_else(|| {
        let (place, advice) = match setup.controller_cache {
            Some(_) => ("the controller", "install it"),
            None => ("this host", "install it, or name it with --python3-bin"),
        };
        CallError::failed(format_args!(
            "{needed_by} needs Python 3.6 or later, and {place} has no {}; {advice}",
            names[0]
        ))
    })
}

/// The script that starts the bridge. The sources are fetched only where no earlier run left them.
pub fn script(host: &Host) -> Result<PathBuf> {
    let setup = host.python();
    let cache = match &setup.controller_cache {
        Some(cache) => std::path::absolute(cache).context(|| cache.display())?,
        None => std::env::current_exe().context(|| "cannot find the shim's folder")?.with_file_name(""),
    };
    let digest = Digest::of(&frame::encode(&(BRIDGE, setup.sources)).context(|| "cannot hash the sources")?);
    let folder = cache.join(format!("{PREFIX}{:.24}", digest.to_string()));
    let script = folder.join("start.py");
    if script.is_file() {
        // Its time tells `remove_unused` that it is in use.
        let _ = File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        return Ok(script);
    }

    let sources = if setup.sources.is_some() { fetch_sources(host)? } else { Dict::new() };
    // Another run may have stored the same folder meanwhile.
    if let Err(error) = store(&cache, &folder, &sources)
        && !script.is_file()
    {
        return Err(error).context(|| format!("cannot store Python's sources in {}", cache.display()));
    }
    remove_unused(&cache);
    Ok(script)
}

/// The site's Python files, by path.
fn fetch_sources(host: &Host) -> Result<Dict> {
    let awaited = host.controller().send(Question::Python);
    match awaited()? {
        Answer::Returned(returned) => Ok(super::mapping(returned.value)),
        _ => Ok(Dict::new()),
    }
}

/// The folder appears whole or not at all. Of two runs that race, one fails to rename its own.
#[allow(clippy::disallowed_methods, reason = "brine's own cache is written in test mode too")]
fn store(cache: &Path, folder: &Path, sources: &Dict) -> io::Result<()> {
    let make = |folder: &Path| DirBuilder::new().recursive(true).mode(0o700).create(folder);
    make(cache)?;
    let outer = tempfile::Builder::new().prefix(PREFIX).tempdir_in(cache)?;
    let staged = outer.path().join("new");
    let site_files = sources.iter().filter_map(|(path, content)| match content {
        Value::Bytes(bytes) => Some((path.as_str()?, bytes.as_slice())),
        _ => None,
    });
    for (path, bytes) in BRIDGE.iter().map(|(path, text)| (*path, text.as_bytes())).chain(site_files) {
        let path = staged.join(path);
        make(path.parent().unwrap_or(&staged))?;
        fs::write(path, bytes)?;
    }
    fs::rename(staged, folder)
}

#[allow(clippy::disallowed_methods, reason = "brine's own cache is written in test mode too")]
fn remove_unused(cache: &Path) {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age.is_some_and(|age| age > KEPT_FOR) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

/// The first message: what the site's files may define, and what brine has.
pub fn greeting(host: &Host) -> Dict {
    let setup = host.python();
    let catalog = setup.modules.iter().map(|file| {
        dict! {
            "kind" => file.kind.name(),
            "path" => &file.path,
            "names" => file.names.clone(),
            "functions" => file.functions.clone(),
            "open" => file.open,
        }
    });
    let functions = registry::function_signatures().into_iter().map(|(name, _)| name);
    dict! {
        "catalog" => catalog.collect::<Value>(),
        "built_in" => dict! {
            "modules" => functions.chain(setup.controller_functions.iter().cloned()).collect::<Value>(),
            "states" => super::states::built_in_names(),
        },
    }
}
