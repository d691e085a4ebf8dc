//! Finds the interpreter, and gives it the bridge and the site's sources.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_wire::{Answer, CallError, Context, Digest, PythonKind, PythonModule, Question, Result, frame};

use super::cache::Cache;
use super::{claims, packages};
use crate::{Host, registry};

/// The second is all that RHEL 8 has by default.
const PROGRAMS: [&str; 2] = ["python3", "/usr/libexec/platform-python"];

macro_rules! embedded {
    ($($path:literal),+ $(,)?) => { &[$(($path, include_str!(concat!("bridge/", $path)))),+] };
}

const BRIDGE: &[(&str, &str)] = embedded![
    "brine_bridge/__init__.py",
    "brine_bridge/built_in.py",
    "brine_bridge/calls.py",
    "brine_bridge/catalog.py",
    "brine_bridge/dunders.py",
    "brine_bridge/environment.py",
    "brine_bridge/failures.py",
    "brine_bridge/file_client.py",
    "brine_bridge/file_steps.py",
    "brine_bridge/frames.py",
    "brine_bridge/imports.py",
    "brine_bridge/link.py",
    "brine_bridge/loader.py",
    "brine_bridge/logs.py",
    "brine_bridge/operations.py",
    "brine_bridge/options.py",
    "brine_bridge/packages.py",
    "brine_bridge/real_salt.py",
    "brine_bridge/renderers.py",
    "brine_bridge/rendering.py",
    "brine_bridge/runners.py",
    "brine_bridge/serve.py",
    "brine_bridge/states.py",
    "salt/__init__.py",
    "salt/_compat.py",
    "salt/exceptions.py",
    "salt/roster.py",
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
    "salt/utils/roster_matcher.py",
    "salt/utils/state.py",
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
        let (place, advice) = match setup.on_controller {
            Some(_) => ("the controller", "install it"),
            None => ("this host", "install it, or name it with --python3-bin"),
        };
        CallError::failed(format_args!(
            "{needed_by} needs Python 3.6 or later, and {place} has no {}; {advice}",
            names[0]
        ))
    })
}

/// The script that starts the bridge.
pub fn script(host: &Host) -> Result<PathBuf> {
    let setup = host.python();
    let digest = Digest::of(&frame::encode(&(BRIDGE, setup.sources)).context(|| "cannot hash the sources")?);
    let folder = Cache::of(host)?.folder("", &digest, || {
        let mut files = if setup.sources.is_some() { fetch_sources(host)? } else { Dict::new() };
        files.extend(Dict::from_iter(BRIDGE.iter().map(|(path, text)| (*path, Value::Bytes(text.as_bytes().into())))));
        Ok(files)
    })?;
    Ok(folder.join("start.py"))
}

/// The site's Python files, by path.
fn fetch_sources(host: &Host) -> Result<Dict> {
    let awaited = host.controller().send(Question::Python);
    match awaited()? {
        Answer::Returned(returned) => Ok(super::mapping(returned.value)),
        _ => Ok(Dict::new()),
    }
}

/// The first message: what the site's files may define, what brine has, and what may be imported.
pub fn greeting(host: &Host) -> Result<Dict> {
    let setup = host.python();
    let shims_own = registry::function_signatures().into_iter().map(|(name, _)| name);
    let mut functions: Vec<_> = shims_own.chain(setup.controller_functions.iter().cloned()).collect();
    let mut states = super::states::built_in_names();
    if setup.borrows {
        claims::keep_served(host, PythonKind::Modules, &mut functions);
        claims::keep_served(host, PythonKind::States, &mut states);
    }
    let folders = setup.on_controller.as_ref().map(|controller| Value::from_iter(&controller.package_folders));
    Ok(dict! {
        "catalog" => catalog(&setup.modules),
        "built_in" => dict! { "modules" => functions, "states" => states },
        "borrows" => setup.borrows,
        "providers" => Dict::from_iter(&setup.providers),
        "packages" => if setup.borrows && folders.is_none() { packages::names(host)? } else { Vec::new() },
        "package_folders" => folders,
    })
}

pub fn catalog(files: &[PythonModule]) -> Value {
    let entry = |file: &PythonModule| {
        dict! {
            "kind" => file.kind.name(),
            "path" => &file.path,
            "label" => &file.label,
            "names" => file.names.clone(),
            "functions" => file.functions.clone(),
            "open" => file.open,
        }
    };
    files.iter().map(entry).collect()
}
