//! The packages of `python_packages` on a host. Each is fetched when it is first imported, and kept by its hash.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_wire::{Answer, Context, PythonPackage, Question, Result, frame};
use flate2::read::GzDecoder;

use super::cache::Cache;
use crate::{Host, controller};

/// Each name that may be imported, with its description once that has come.
pub type Offer = BTreeMap<String, Option<PythonPackage>>;

/// Starts the label of a package's folder in the cache.
const LABEL: &str = "package-";

/// What may be imported. One round trip also describes all that earlier runs fetched, which this one is likely to need.
pub fn names(host: &Host) -> Result<Vec<String>> {
    let labels = Cache::of(host)?.labels();
    let fetched = labels.iter().filter_map(|label| label.strip_prefix(LABEL)?.strip_suffix('-'));
    ask(host, fetched.map(String::from).collect())?;
    Ok(host.machine.python.packages.lock().keys().cloned().collect())
}

/// As the bridge reads it.
pub fn describe(host: &Host, name: &str) -> Result<Dict> {
    let PythonPackage { digest, yields_to_host, oldest_python } = package(host, name)?;
    Ok(dict! {
        "travels" => digest.is_some(),
        "yields_to_host" => yields_to_host,
        "oldest_python" => oldest_python.into_iter().collect::<Value>(),
    })
}

/// The folder to import it from.
pub fn fetch(host: &Host, name: &str) -> Result<PathBuf> {
    let digest = package(host, name)?.digest.context(|| format!("{name} cannot be sent to a host"))?;
    Cache::of(host)?.folder(&format!("{LABEL}{name}-"), &digest, || {
        let awaited = host.controller().send(Question::PackageFiles(name.into()));
        let Answer::Bytes(gzipped) = awaited()? else { return Err(controller::mismatch()) };
        let files = frame::read::<Dict>(&mut BufReader::new(GzDecoder::new(gzipped.as_slice())));
        Ok(files.context(|| format!("cannot unpack {name}"))?.unwrap_or_default())
    })
}

fn package(host: &Host, name: &str) -> Result<PythonPackage> {
    let known = || host.machine.python.packages.lock().get(name).cloned().flatten();
    if known().is_none() {
        ask(host, vec![name.into()])?;
    }
    known().context(|| format!("python_packages has no package '{name}'"))
}

fn ask(host: &Host, wanted: Vec<String>) -> Result<()> {
    let awaited = host.controller().send(Question::Packages(wanted));
    let Answer::Packages(offer) = awaited()? else { return Err(controller::mismatch()) };
    let mut known = host.machine.python.packages.lock();
    for (name, package) in offer {
        let slot = known.entry(name).or_default();
        *slot = slot.take().or(package);
    }
    Ok(())
}
