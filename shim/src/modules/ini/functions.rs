//! The `ini` functions.

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::Result;

use super::{Dialect, Ini};
use crate::Host;
use crate::host::files::UserPath;
use crate::registry::module;

module!(Function "ini": get_ini, get_section, get_option, set_option, remove_option, remove_section);

/// Return every section and option.
#[function(reads_only)]
fn get_ini(file_name: UserPath, #[flatten] dialect: Dialect) -> Result<Dict> {
    Ok(Ini::open(&file_name.0, dialect)?.to_dict())
}

/// Return the options of a section.
#[function(reads_only)]
fn get_section(file_name: UserPath, section: String, #[flatten] dialect: Dialect) -> Result<Dict> {
    Ok(Ini::open(&file_name.0, dialect)?.section(&section).unwrap_or_default())
}

/// Return the value of an option, or None. With no section, it is one before the first header.
#[function(reads_only)]
fn get_option(
    file_name: UserPath,
    section: Option<String>,
    option: String,
    #[flatten] dialect: Dialect,
) -> Result<Option<Value>> {
    Ok(Ini::open(&file_name.0, dialect)?.section(&section.unwrap_or_default()).and_then(|mut all| all.remove(&option)))
}

/// Set options, given by section, and return the changes.
#[function]
fn set_option(host: &Host, file_name: UserPath, sections: Option<Dict>, #[flatten] dialect: Dialect) -> Result<Dict> {
    let mut ini = Ini::open(&file_name.0, dialect)?;
    let changes = ini.update(&sections.unwrap_or_default())?;
    if !changes.is_empty() || !file_name.0.exists() {
        ini.save(host)?;
    }
    Ok(changes)
}

/// Remove an option, and return its value.
#[function]
fn remove_option(
    host: &Host,
    file_name: UserPath,
    section: Option<String>,
    option: String,
    #[flatten] dialect: Dialect,
) -> Result<Option<Value>> {
    let mut ini = Ini::open(&file_name.0, dialect)?;
    let removed = ini.remove_options(&section.unwrap_or_default(), |key| key == option).remove(&option);
    if removed.is_some() {
        ini.save(host)?;
    }
    Ok(removed)
}

/// Remove a section, and return its options.
#[function]
fn remove_section(
    host: &Host,
    file_name: UserPath,
    section: String,
    #[flatten] dialect: Dialect,
) -> Result<Option<Value>> {
    let mut ini = Ini::open(&file_name.0, dialect)?;
    let removed = ini.remove_sections(|name| name == section.trim()).remove(section.trim());
    if removed.is_some() {
        ini.save(host)?;
    }
    Ok(removed)
}
