//! Where records are kept: in the first of several folders that can be written.

use std::path::PathBuf;
use std::time::SystemTime;

use brine_wire::Result;

use crate::user_file;

#[derive(Default)]
pub struct Folders(pub Vec<PathBuf>);

impl Folders {
    /// The newest file of this name, with its time.
    pub fn newest(&self, name: &str) -> Option<(SystemTime, PathBuf)> {
        let paths = self.0.iter().map(|folder| folder.join(name));
        paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).max()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let mut written = Ok(());
        for folder in &self.0 {
            written =
                user_file::make_private_folder(folder).and_then(|()| user_file::replace(&folder.join(name), bytes));
            if written.is_ok() {
                break;
            }
        }
        written
    }
}
