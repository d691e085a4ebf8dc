//! The files that define a unit, as they are on disk now.
//!
//! systemd's `NeedDaemonReload` sees edits of the files that it has loaded, but not a file that is new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::host::kernel;

/// Where systemd looks for units; the first folder wins.
const FOLDERS: [&str; 13] = [
    "/etc/systemd/system.control",
    "/run/systemd/system.control",
    "/run/systemd/transient",
    "/run/systemd/generator.early",
    "/etc/systemd/system",
    "/etc/systemd/system.attached",
    "/run/systemd/system",
    "/run/systemd/system.attached",
    "/run/systemd/generator",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/lib/systemd/system",
    "/run/systemd/generator.late",
];

/// Where `systemctl enable` makes its links.
const ENABLED: &str = "/etc/systemd/system";

/// The properties from which [`Loaded`] is made.
pub const PROPERTIES: &str = "Id,Names,FragmentPath,DropInPaths";

pub fn is_in_unit_folder(path: &Path) -> bool {
    FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Lower wins. Distributions disagree on the order of `/lib` and `/usr/lib`, so the two count alike.
fn rank(path: &Path) -> usize {
    let path = path.strip_prefix("/lib").map_or_else(|_| path.into(), |below| Path::new("/usr/lib").join(below));
    FOLDERS.iter().position(|folder| path.starts_with(folder)).unwrap_or_default()
}

/// `getty@.service` for `getty@tty1.service`.
fn template_of(unit: &str) -> Option<String> {
    let (prefix, rest) = unit.split_once('@')?;
    Some(format!("{prefix}@.{}", rest.rsplit_once('.')?.1))
}

pub fn is_template(unit: &str) -> bool {
    template_of(unit).is_some_and(|template| template == unit)
}

/// The file that systemd would load for a unit.
pub fn main_file(unit: &str) -> Option<PathBuf> {
    let find = |name: &str| FOLDERS.iter().map(|folder| Path::new(folder).join(name)).find(|path| path.exists());
    find(unit).or_else(|| find(&template_of(unit)?))
}

/// The folders whose drop-ins apply: for `a-b@c.service` also `a-b@.service.d`, `a-.service.d` and `service.d`.
fn drop_in_folders(unit: &str) -> Vec<String> {
    let (stem, kind) = unit.rsplit_once('.').unwrap_or_default();
    let prefix = stem.split('@').next().unwrap_or_default();
    let families =
        prefix.match_indices('-').filter(|(dash, _)| *dash > 0).map(|(dash, _)| format!("{}.{kind}", &prefix[..=dash]));
    let names = [unit.to_owned(), kind.to_owned()].into_iter().chain(template_of(unit)).chain(families);
    names.map(|name| format!("{name}.d")).collect()
}

/// The files that systemd has read for a unit.
pub struct Loaded {
    id: String,
    names: Vec<String>,
    main: PathBuf,
    drop_ins: Vec<PathBuf>,
}

impl Loaded {
    pub fn from(properties: &BTreeMap<String, String>) -> Self {
        let text = |key: &str| properties.get(key).cloned().unwrap_or_default();
        // systemctl quotes an item that holds a space or a backslash.
        let list = |key: &str| shell_words::split(&text(key)).unwrap_or_default();
        Self {
            id: text("Id"),
            names: list("Names"),
            main: text("FragmentPath").into(),
            drop_ins: list("DropInPaths").into_iter().map(PathBuf::from).collect(),
        }
    }

    pub fn has_name(&self, unit: &str) -> bool {
        self.names.iter().any(|name| name == unit)
    }

    /// Whether the loaded file is a plain one that nothing hides, and `systemctl enable`'s link leads to it now.
    pub fn is_linked_for_boot(&self) -> bool {
        let Ok(main) = self.main.canonicalize() else { return false };
        let leads_to_main = |path: &Path| path.canonicalize().is_ok_and(|real| real == main);

        let mut places = FOLDERS.iter().map(|folder| Path::new(folder).join(&self.id));
        let Some((first, found)) = places.find_map(|path| path.symlink_metadata().ok().map(|found| (path, found)))
        else {
            return false;
        };
        // An empty file is a mask, and what is under /run may be generated.
        if !found.is_file() || found.len() == 0 || first.starts_with("/run") || !leads_to_main(&first) {
            return false;
        }

        kernel::names_in(ENABLED).iter().filter(|name| name.ends_with(".wants")).any(|name| {
            let folder = Path::new(ENABLED).join(name);
            let link = folder.join(&self.id);
            link.is_symlink() && !folder.is_symlink() && leads_to_main(&link)
        })
    }

    pub fn misses_a_file(&self) -> bool {
        self.misses_main_file() || self.misses_drop_in()
    }

    fn misses_main_file(&self) -> bool {
        main_file(&self.id).is_some_and(|found| {
            let is_loaded = std::fs::canonicalize(&found).ok() == std::fs::canonicalize(&self.main).ok();
            !is_loaded && (rank(&found) < rank(&self.main) || found.file_name() != self.main.file_name())
        })
    }

    fn misses_drop_in(&self) -> bool {
        let names: Vec<_> = self.names.iter().flat_map(|name| drop_in_folders(name)).collect();
        let mut folders = FOLDERS.iter().flat_map(|root| names.iter().map(move |name| Path::new(root).join(name)));
        folders.any(|folder| {
            let files = kernel::names_in(&folder);
            let mut drop_ins = files.iter().filter(|name| name.ends_with(".conf") && !name.starts_with('.'));
            drop_ins.any(|name| !self.accounts_for(&folder.join(name)))
        })
    }

    /// Whether this drop-in is loaded, or hidden by one of the same name that is.
    fn accounts_for(&self, drop_in: &Path) -> bool {
        let folder_name = |path: &Path| path.parent().and_then(Path::file_name).map(ToOwned::to_owned);
        let mut namesakes = self.drop_ins.iter().filter(|loaded| loaded.file_name() == drop_in.file_name());
        namesakes.any(|loaded| folder_name(loaded) != folder_name(drop_in) || rank(loaded) <= rank(drop_in))
    }

    /// The words of each setting whose key `is_meant` picks.
    pub fn settings(&self, is_meant: impl Fn(&str) -> bool) -> Vec<String> {
        let mut words = Vec::new();
        for file in std::iter::once(&self.main).chain(&self.drop_ins) {
            let content = kernel::read(file).replace("\\\n", " ");
            let settings = content.lines().filter_map(|line| line.split_once('='));
            let values = settings.filter(|(key, _)| is_meant(key.trim())).map(|(_, value)| value);
            words.extend(values.flat_map(str::split_whitespace).map(String::from));
        }
        words
    }
}
