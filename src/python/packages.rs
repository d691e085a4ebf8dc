//! `python_packages`: the user's own packages, and how they travel to a host. Nothing is read until it is wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{env, fs};

use brine_data::{Dict, Value};
use brine_wire::{Context, Digest, PythonKind, PythonModule, PythonPackage, Result, frame};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::distribution::Distribution;
use super::{files_below, lenders, read_file, statements};
use crate::config::Located;
use crate::once::Once;
use crate::user_file;

/// Where a virtualenv, or Salt's own bundle of Python, keeps its packages.
const WITHIN_ENVIRONMENT: [&str; 3] = ["extras-3.*", "lib/python3*/site-packages", "lib64/python3*/site-packages"];
/// These work without their compiled half. The Python half of any other would only fail, or hide the host's copy.
const COMPILED_FOR_SPEED: [&str; 14] = [
    "aiohttp",
    "charset_normalizer",
    "frozenlist",
    "markupsafe",
    "msgpack",
    "multidict",
    "propcache",
    "saltext",
    "simplejson",
    "tomli",
    "tornado",
    "wrapt",
    "yaml",
    "yarl",
];
/// These must match the host's Python, or a compiled library that only the host can have.
const TIED_TO_HOST: [&str; 4] = ["OpenSSL", "_distutils_hack", "pkg_resources", "setuptools"];
/// A host that could import `pip` would pass for one that has it.
const NEVER_OFFERED: [&str; 2] = ["__pycache__", "pip"];

#[derive(Default)]
pub struct Packages {
    folders: Vec<PathBuf>,
    interpreter: Option<PathBuf>,
    distributions: OnceLock<Vec<Distribution>>,
    lenders: Once<PythonKind, Arc<Vec<PythonModule>>>,
    packed: Once<String, Arc<Packed>>,
    gzipped: Once<String, Arc<Vec<u8>>>,
}

struct Packed {
    package: PythonPackage,
    /// Its files, as a frame.
    frame: Vec<u8>,
}

impl Packages {
    pub fn configured(setting: &Located<Vec<PathBuf>>) -> Result<Self> {
        let mut packages = Self::default();
        for listed in &setting.value {
            let found = listed.canonicalize().ok().filter(|folder| folder.is_dir());
            packages.add(&found.ok_or_else(|| setting.refuse(format_args!("{} is not a folder", listed.display())))?);
        }
        Ok(packages)
    }

    /// The environment of the `salt-ssh` on the PATH, with its packages.
    pub fn of_salt_ssh() -> Option<(PathBuf, Self)> {
        let program =
            env::split_paths(&env::var_os("PATH")?).find_map(|bin| bin.join("salt-ssh").canonicalize().ok())?;
        // Salt's bundle has its programs at the top, and a virtualenv has them in `bin`.
        program.ancestors().skip(1).take(2).find_map(|environment| {
            let mut packages = Self::default();
            packages.add(environment);
            packages.folders.iter().any(|folder| folder.join("salt").is_dir()).then(|| (environment.into(), packages))
        })
    }

    fn add(&mut self, listed: &Path) {
        let within = WITHIN_ENVIRONMENT.iter().flat_map(|pattern| user_file::glob(&listed.join(pattern)));
        let mut folders: Vec<PathBuf> = within.filter_map(|folder| folder.canonicalize().ok()).collect();
        if folders.is_empty() {
            folders.push(listed.into());
        } else if self.interpreter.is_none() {
            self.interpreter = Some(listed.join("bin/python3")).filter(|program| program.is_file());
        }
        let editable: Vec<PathBuf> = folders.iter().flat_map(|folder| editable_installs(folder)).collect();
        for folder in folders.into_iter().chain(editable) {
            if !self.folders.contains(&folder) {
                self.folders.push(folder);
            }
        }
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// That of the first virtualenv, for which its compiled packages were built.
    pub fn interpreter(&self) -> Option<&Path> {
        self.interpreter.as_deref()
    }

    /// Of two that define a function, the earlier wins.
    pub fn lenders(&self, kind: PythonKind) -> Result<Arc<Vec<PythonModule>>> {
        self.lenders.get(kind, || {
            let extensions = self.distributions().iter().flat_map(Distribution::extensions).collect();
            lenders::of_kind(&self.folders, extensions, kind).map(Arc::new)
        })
    }

    /// The first file that may define `module.function`.
    pub fn lender(&self, kind: PythonKind, name: &str) -> Result<Option<PythonModule>> {
        Ok(self.lenders(kind)?.iter().find(|file| file.may_define(name)).cloned())
    }

    /// Every name that may be imported, with a description for those that are `wanted`.
    pub fn offer(&self, wanted: &[String]) -> Result<BTreeMap<String, Option<PythonPackage>>> {
        let mut offer = BTreeMap::new();
        for name in self.names() {
            let package = if wanted.contains(&name) { Some(self.pack(&name)?.package.clone()) } else { None };
            offer.insert(name, package);
        }
        Ok(offer)
    }

    pub fn gzipped(&self, name: &str) -> Result<Vec<u8>> {
        // The name comes from a host, and becomes a part of a path.
        let name = self.names().take(name).context(|| format!("python_packages has no package '{name}'"))?;
        let compress = || {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            let gzipped = encoder.write_all(&self.pack(&name)?.frame).and_then(|()| encoder.finish());
            gzipped.map(Arc::new).context(|| format!("cannot compress {name}"))
        };
        Ok(self.gzipped.get(name.clone(), compress)?.to_vec())
    }

    fn distributions(&self) -> &[Distribution] {
        self.distributions.get_or_init(|| self.folders.iter().flat_map(|folder| Distribution::all_in(folder)).collect())
    }

    fn names(&self) -> BTreeSet<String> {
        let entries = self.folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        let name_of = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            if entry.path().is_dir() { Some(name) } else { name.strip_suffix(".py").map(String::from) }
        };
        entries
            .filter_map(name_of)
            .filter(|name| statements::is_name(name) && !NEVER_OFFERED.contains(&name.as_str()))
            .collect()
    }

    fn pack(&self, name: &str) -> Result<Arc<Packed>> {
        self.packed.get(name.into(), || {
            let mut files = self.files_of(name)?;
            let is_compiled = files.keys().any(|path| is_binary(path));
            let has_code = files.keys().any(|path| path.ends_with(".py"));
            let travels = has_code && (!is_compiled || COMPILED_FOR_SPEED.contains(&name));
            files.retain(|path, _| travels && !is_binary(path));

            let owners: Vec<_> = self.distributions().iter().filter(|owner| travels && owner.holds(name)).collect();
            files.extend(owners.iter().flat_map(|owner| owner.self_description()));
            let contents = files.iter().map(|(path, file)| Ok((path, Value::Bytes(read_file(file)?))));
            let frame =
                frame::encode(&contents.collect::<Result<Dict>>()?).context(|| format!("cannot send {name}"))?;
            let package = PythonPackage {
                digest: travels.then(|| Digest::of(&frame)),
                yields_to_host: (is_compiled && name != "saltext") || TIED_TO_HOST.contains(&name),
                oldest_python: owners.iter().map(|owner| owner.oldest_python()).min().unwrap_or_default(),
            };
            Ok(Arc::new(Packed { package, frame }))
        })
    }

    /// As Python finds it: the first folder that has it wins, but the parts of a namespace add up.
    fn files_of(&self, name: &str) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = BTreeMap::new();
        for folder in &self.folders {
            let within = |folder: &Path| {
                let found = files_below(&folder.join(name), usize::MAX)?;
                Ok(found.into_iter().map(|(path, file)| (format!("{name}/{path}"), file)).collect())
            };
            if folder.join(name).join("__init__.py").is_file() {
                return within(folder);
            }
            let single = format!("{name}.py");
            if folder.join(&single).is_file() {
                return Ok(BTreeMap::from([(single.clone(), folder.join(single))]));
            }
            for (path, file) in within(folder)? {
                files.entry(path).or_insert(file);
            }
        }
        Ok(files)
    }
}

/// `pip install -e` leaves a `.pth` file that names the project's own folder.
fn editable_installs(folder: &Path) -> Vec<PathBuf> {
    let texts = user_file::glob(&folder.join("*.pth")).into_iter().filter_map(|file| fs::read_to_string(file).ok());
    let named = texts.flat_map(|text| Vec::from_iter(text.lines().map(PathBuf::from)));
    named.filter(|path| path.is_absolute() && path.is_dir()).collect()
}

fn is_binary(path: &str) -> bool {
    [".so", ".dylib", ".pyd"].iter().any(|suffix| path.ends_with(suffix))
}
