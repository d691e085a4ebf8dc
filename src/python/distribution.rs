//! What pip recorded of each project that it installed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::user_file;

/// The files of a `.dist-info` folder that a package may read about itself.
const SELF_DESCRIPTION: [&str; 2] = ["METADATA", "entry_points.txt"];

pub struct Distribution {
    /// Its `.dist-info`.
    folder: PathBuf,
    /// The first parts of the paths that it installed, without `.py`.
    top_level: BTreeSet<String>,
}

impl Distribution {
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let read = |folder: PathBuf| {
            let record = fs::read_to_string(folder.join("RECORD")).unwrap_or_default();
            let top_level = record.lines().filter_map(|line| line.split(['/', '.']).next()).map(String::from).collect();
            Self { folder, top_level }
        };
        user_file::glob(&folder.join("*.dist-info")).into_iter().map(read).collect()
    }

    pub fn holds(&self, package: &str) -> bool {
        self.top_level.contains(package)
    }

    /// From `Requires-Python: >=3.9`.
    pub fn oldest_python(&self) -> Vec<u32> {
        let metadata = self.text_of("METADATA");
        let required = metadata.lines().find_map(|line| line.strip_prefix("Requires-Python:")).unwrap_or_default();
        let oldest = required.split(',').find_map(|clause| clause.trim().strip_prefix(">=")).unwrap_or_default();
        oldest.trim().split('.').map_while(|number| number.parse().ok()).collect()
    }

    /// The packages that it names as Salt extensions, each as a path.
    pub fn extensions(&self) -> Vec<String> {
        let entry_points = self.text_of("entry_points.txt");
        let section = entry_points.lines().skip_while(|line| line.trim() != "[salt.loader]").skip(1);
        let targets = section.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
        let package = |target: &str| match target.split_once(':') {
            // An older extension names a function of its module `loader`, which lies beside its folders.
            Some((module, _)) => {
                module.rsplit_once('.').map_or(module, |(package, _)| package).trim().replace('.', "/")
            }
            None => target.trim().replace('.', "/"),
        };
        targets.map(|(_, target)| package(target)).collect()
    }

    /// By their paths from the folder of packages.
    pub fn self_description(&self) -> Vec<(String, PathBuf)> {
        let name = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let files = SELF_DESCRIPTION.iter().map(|file| (format!("{name}/{file}"), self.folder.join(file)));
        files.filter(|(_, path)| path.is_file()).collect()
    }

    fn text_of(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap_or_default()
    }
}
