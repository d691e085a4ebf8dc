//! The master config or the minion config, and the files that it includes.

use std::env;
use std::path::{Path, PathBuf};

use brine_data::merge;
use brine_wire::{CallError, Result};

use super::Written;
use super::settings::Includes;
use crate::user_file;

const MAX_INCLUDE_DEPTH: usize = 10;

#[derive(Clone, Copy)]
pub enum Side {
    Master,
    Minion,
}

/// As in Salt, included files merge with each other at every depth, and then replace the main file's keys whole.
pub fn load(folder: &Path, side: Side) -> Result<Written> {
    let (name, variable) = match side {
        Side::Master => ("master", "SALT_MASTER_CONFIG"),
        Side::Minion => ("minion", "SALT_MINION_CONFIG"),
    };
    let path = env::var_os(variable).map_or_else(|| folder.join(name), PathBuf::from);
    let mut main = if path.exists() { read(&path)? } else { Written::default() };

    let includes = take_includes(&mut main)?;
    let mut patterns = vec![includes.default_include.unwrap_or_else(|| format!("{name}.d/*.conf"))];
    patterns.extend(includes.include);
    let mut included = Written::default();
    include(&mut included, folder, &patterns, 0)?;

    main.overlay(included);
    Ok(main)
}

fn include(included: &mut Written, folder: &Path, patterns: &[String], depth: usize) -> Result<()> {
    for path in patterns.iter().flat_map(|pattern| user_file::glob(&folder.join(user_file::expand_home(pattern)))) {
        if depth > MAX_INCLUDE_DEPTH {
            return Err(CallError::bad_argument("the config files include each other").within(path.display()));
        }
        let mut file = read(&path)?;
        let further = take_includes(&mut file)?.include;
        // The values merge here, which leaves only their origins to the overlay.
        merge::update(&mut included.values, std::mem::take(&mut file.values), false);
        included.overlay(file);
        include(included, path.parent().unwrap_or(folder), &further, depth + 1)?;
    }
    Ok(())
}

fn take_includes(file: &mut Written) -> Result<Includes> {
    let includes = Includes::resolve(file)?;
    file.values.remove("include");
    Ok(includes)
}

fn read(path: &Path) -> Result<Written> {
    Written::parse(path, &user_file::read(path)?)
}
