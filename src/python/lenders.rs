//! Which modules the Salt and the Salt extensions in `python_packages` lend.

use std::path::PathBuf;

use brine_wire::{PythonKind, PythonModule, Result};
use indexmap::IndexSet;

use super::{files_below, module_name, read_file, scan};
use crate::user_file;

/// These files of Salt's work on its own file server, pillar, settings, loader or event bus, which know nothing of brine's.
/// They would answer wrongly, and not fail.
const NEED_SALT_ITSELF: [&str; 17] = [
    "baredoc",
    "beacon",
    "beacons",
    "cp",
    "event",
    "highstate_doc",
    "match",
    "mine",
    "pillar",
    "publish",
    "saltcheck",
    "saltmod",
    "saltutil",
    "schedule",
    "sdb",
    "state",
    "sysmod",
];
/// Salt's other runners and rosters read the keys, the jobs or the cache of a master.
const WITHOUT_A_MASTER: [&str; 5] = ["error", "http", "network", "range", "test"];
/// Salt's other wrappers stand for functions that brine answers itself, or that the host can.
const WRAPPERS: [&str; 2] = ["ssh_pki", "x509_v2"];

/// `extensions` are the packages that say that they are one. As in Salt, they win over Salt's own modules.
pub fn of_kind(folders: &[PathBuf], extensions: Vec<String>, kind: PythonKind) -> Result<Vec<PythonModule>> {
    let mut extensions = IndexSet::<String>::from_iter(extensions);
    for path in folders.iter().flat_map(|folder| user_file::glob(&folder.join("saltext/*"))) {
        extensions.extend(path.file_name().map(|name| format!("saltext/{}", name.display())));
    }

    let mut modules = Vec::new();
    for extension in extensions {
        modules.extend(in_package(folders, &format!("{extension}/{}", kind.name()), kind, |_| true)?);
    }
    let package = if kind == PythonKind::Wrapper { "salt/client/ssh" } else { "salt" };
    modules.extend(in_package(folders, &format!("{package}/{}", kind.name()), kind, |stem| salt_lends(kind, stem))?);
    Ok(modules)
}

fn salt_lends(kind: PythonKind, stem: &str) -> bool {
    match kind {
        PythonKind::Modules | PythonKind::States => !NEED_SALT_ITSELF.contains(&stem),
        PythonKind::Runners | PythonKind::Roster => WITHOUT_A_MASTER.contains(&stem),
        PythonKind::Wrapper => WRAPPERS.contains(&stem),
        PythonKind::Pillar | PythonKind::Renderers | PythonKind::Sdb | PythonKind::Tops => true,
        // brine finds the grains itself, and Salt's utilities are imported by name.
        PythonKind::Grains | PythonKind::Utils => false,
    }
}

/// The modules of a package, from the first folder that has it.
fn in_package(
    folders: &[PathBuf],
    package: &str,
    kind: PythonKind,
    is_lent: impl Fn(&str) -> bool,
) -> Result<Vec<PythonModule>> {
    let Some(folder) = folders.iter().map(|folder| folder.join(package)).find(|folder| folder.is_dir()) else {
        return Ok(Vec::new());
    };
    let files = files_below(&folder, 2)?;
    let mut modules = Vec::new();
    for (name, file) in &files {
        if let Some(stem) = module_name(&files, name).filter(|stem| is_lent(stem)) {
            let path = format!("{package}/{name}");
            let label = format!("python_packages:{path}");
            modules.push(scan::module(kind, &path, label, stem, &String::from_utf8_lossy(&read_file(file)?)));
        }
    }
    Ok(modules)
}
