//! The settings of a block device, through `blockdev`.

use brine_data::{Dict, Value};
use brine_wire::{CallError, Result, fail};

use super::device;
use crate::engine::GUARD_SETTINGS;
use crate::host::process::Command;
use crate::{Host, Probe};

const QUERIES: &str =
    "getro getsz getss getpbsz getiomin getioopt getalignoff getmaxsect getsize getsize64 getra getfra";

pub fn dump(probe: &Probe, device: &str) -> Result<Dict> {
    device::check_exists(device)?;
    let options = QUERIES.split(' ').map(|query| format!("--{query}"));
    let said = probe.inspect(&Command::new("blockdev").args(options).arg(device))?.checked()?.text();
    Ok(QUERIES.split(' ').zip(said.lines()).collect())
}

pub struct Setting {
    /// Salt's name for it.
    pub name: String,
    /// Its key in [`dump`].
    pub query: &'static str,
    /// What that is to show.
    pub wanted: String,
}

impl Setting {
    pub fn all(given: &Dict) -> Result<Vec<Self>> {
        let mut settings = Vec::new();
        for (name, value) in given {
            let name = name.to_string();
            let (query, wanted) = match (name.as_str(), value, value.to_string().parse::<u32>()) {
                ("read-only", Value::Bool(on), _) => ("getro", u32::from(*on)),
                ("read-write", Value::Bool(on), _) => ("getro", u32::from(!*on)),
                ("read-ahead", _, Ok(sectors)) => ("getra", sectors),
                ("filesystem-read-ahead", _, Ok(sectors)) => ("getfra", sectors),
                (name, ..) if GUARD_SETTINGS.contains(&name) => continue,
                _ => {
                    return Err(CallError::bad_argument(format_args!(
                        "cannot set {name} to {value}; read-ahead and filesystem-read-ahead take a number of sectors, \
                         and read-only and read-write take True or False"
                    )));
                }
            };
            settings.push(Self { name, query, wanted: wanted.to_string() });
        }
        Ok(settings)
    }

    pub fn apply(&self, host: &Host, device: &str) -> Result<()> {
        let Self { name, query, wanted } = self;
        let command = match (*query, wanted.as_str()) {
            ("getro", "0") => Command::new("blockdev").arg("--setrw"),
            ("getro", _) => Command::new("blockdev").arg("--setro"),
            _ => Command::new("blockdev").arg(query.replace("get", "--set")).arg(wanted),
        };
        host.run(&command.arg(device))?.checked()?;
        match dump(host, device)?.get_str(query) {
            Some(found) if found != wanted => fail!("the kernel made {name} {} instead", self.shown(found)),
            _ => Ok(()),
        }
    }

    /// A value of [`dump`], as the user would write it.
    pub fn shown(&self, value: &str) -> Value {
        match self.name.as_str() {
            "read-only" => (value == "1").into(),
            "read-write" => (value == "0").into(),
            _ => value.into(),
        }
    }
}
