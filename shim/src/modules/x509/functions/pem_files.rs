//! PEM as text, whatever it holds.

use std::path::{Path, PathBuf};

use brine_data::regex::Regex;
use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::Result;

use super::super::pem;
use crate::Host;
use crate::host::files::{self, Access};
use crate::registry::module;

module!(Function "x509": get_pem_entry, get_pem_entries, write_pem);

/// The first block, in lines of the usual length. `label` is a regular expression.
pub fn entry(text: &Value, label: Option<&str>) -> Result<String> {
    let wanted = Regex::new(&format!("(?:{})$", label.unwrap_or(".*")))?;
    for block in pem::blocks(&pem::load("text", text)?) {
        if wanted.match_start(&block.label)?.is_some() {
            return Ok(block.text());
        }
    }
    Err(pem::not_a(&format!("{} in PEM", label.unwrap_or("block")), "text", text))
}

/// A file that exists keeps its mode.
pub fn write(host: &Host, path: &Path, bytes: &[u8], is_private: bool) -> Result<()> {
    let access = if is_private && !path.exists() { Access::mode(0o600) } else { Access::KEEP };
    host.write_file(&files::follow(path)?, bytes, access)
}

/// What `read` makes of each file that a glob matches, by its path.
pub fn each_file(glob_path: &Path, read: &dyn Fn(&Value) -> Result<Value>) -> Result<Dict> {
    let mut all = Dict::new();
    for path in files::glob(glob_path).iter().filter(|path| path.is_file()) {
        let path = Value::from(path);
        let value = read(&path)?;
        all.insert(path, value);
    }
    Ok(all)
}

/// Return the first PEM block of a text or a file, with its line breaks put right.
#[function(reads_only)]
fn get_pem_entry(text: Value, pem_type: Option<String>) -> Result<String> {
    entry(&text, pem_type.as_deref())
}

/// Return the first PEM block of each file that a glob matches.
#[function(reads_only)]
fn get_pem_entries(glob_path: PathBuf) -> Result<Dict> {
    each_file(&glob_path, &|path| entry(path, None).map(Value::from))
}

/// Write the first PEM block of a text to a file. With `overwrite=False` and `pem_type=CERTIFICATE`, the file keeps its
/// private key and its DH parameters.
#[function]
fn write_pem(
    host: &Host,
    text: Value,
    path: PathBuf,
    #[default(true)] overwrite: bool,
    pem_type: Option<String>,
) -> Result<String> {
    let mut content = entry(&text, pem_type.as_deref())?;
    if !overwrite && pem_type.as_deref() == Some(pem::CERTIFICATE) {
        for block in pem::blocks(&files::read_if_present(&path)?.unwrap_or_default()) {
            if block.label.ends_with(pem::PRIVATE_KEY) {
                content.insert_str(0, &block.text());
            } else if block.label == "DH PARAMETERS" {
                content += &block.text();
            }
        }
    }
    write(host, &path, content.as_bytes(), true)?;
    Ok(format!("PEM written to {}", path.display()))
}
