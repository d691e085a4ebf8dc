//! Logical volumes and their sizes.

use std::cmp::Ordering;

use brine_data::{Dict, dict};
use brine_macros::Params;
use brine_wire::{CallError, Consent, Context, Result, fail};

use super::{change, check_name, display, listing, options};
use crate::host::values;
use crate::{Host, Probe};

const OPTIONS: &str = "activate chunksize contiguous discards stripes stripesize minor persistent mirrors nosync \
    noudevsync monitor ignoremonitoring permission poolmetadatasize readahead regionsize type virtualsize zero thin";

const TITLES: [&str; 13] = [
    "Logical Volume Name",
    "Volume Group Name",
    "Logical Volume Access",
    "Logical Volume Status",
    "Internal Logical Volume Number",
    "Open Logical Volumes",
    "Logical Volume Size",
    "Current Logical Extents Associated",
    "Allocated Logical Extents",
    "Allocation Policy",
    "Read Ahead Sectors",
    "Major Device Number",
    "Minor Device Number",
];

pub fn describe(probe: &Probe, name: &str) -> Result<Dict> {
    display(probe, "lvdisplay", name, &TITLES)
}

/// A size as LVM reads it: every unit counts in 1024s, and a bare number is in MiB.
fn bytes_in(size: &str) -> Option<u64> {
    let size = size.to_lowercase();
    let (number, unit) = size.split_at(size.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(size.len()));
    let unit = if unit.is_empty() { "m" } else { unit };
    let factor = match unit.split_at_checked(1)? {
        ("s", "") => 512.0,
        (letter, "" | "b" | "ib") => 1024_f64.powi("bkmgtpe".find(letter)? as i32),
        _ => return None,
    };
    Some((number.parse::<f64>().ok()? * factor) as u64).filter(|bytes| *bytes > 0)
}

pub enum Amount {
    Size(String),
    Extents(String),
}

impl Amount {
    pub fn new(size: Option<String>, extents: Option<String>) -> Result<Option<Self>> {
        match (values::given(size), values::given(extents)) {
            (Some(_), Some(_)) => fail!("Only one of extents or size can be specified."),
            (size, extents) => Ok(size.map(Self::Size).or(extents.map(Self::Extents))),
        }
    }

    pub fn required(amount: Option<&Self>) -> Result<&Self> {
        amount.context(|| "Either size or extents must be specified")
    }

    fn option(&self) -> String {
        match self {
            Self::Size(size) => format!("--size={size}"),
            Self::Extents(extents) => format!("--extents={extents}"),
        }
    }

    /// `None` for a share, such as `100%FREE`. A state cannot want a relative amount, such as `+1G`.
    pub fn extents(&self, extent_size: u64) -> Result<Option<u64>> {
        let (text, extents) = match self {
            Self::Extents(share) if share.contains('%') => return Ok(None),
            Self::Extents(count) => (count, count.parse().ok().filter(|number| *number > 0 && !count.starts_with('+'))),
            Self::Size(size) => (size, bytes_in(size).map(|bytes| bytes.div_ceil(extent_size))),
        };
        extents.map(Some).context(|| format!("Size {text} is invalid."))
    }
}

pub struct Volume {
    /// As `group/name`.
    pub path: String,
    extents: u64,
    pub extent_size: u64,
    stripes: u64,
    /// The snapshots and thin volumes that would be lost with it.
    dependents: Vec<String>,
}

impl Volume {
    pub fn find(probe: &Probe, group: &str, name: &str) -> Result<Option<Self>> {
        check_name("vgname", group)?;
        check_name("the volume's name", name)?;
        let columns = "vg_name,lv_name,lv_size,vg_extent_size,data_stripes,origin,pool_lv";
        let number = |text: &str| text.parse::<u64>().context(|| format!("lvs gave '{text}' for a number"));
        let mut found = None;
        let mut dependents = Vec::new();
        for row in listing(probe, "lvs", columns)?.iter().filter(|row| row[0] == group) {
            let [_, volume, size, extent_size, stripes, origin, pool] = &row[..] else { continue };
            if volume == name {
                found = Some((number(size)?, number(extent_size)?.max(1), stripes.parse().unwrap_or(1).max(1)));
            } else if pool == name || (origin == name && pool.is_empty()) {
                dependents.push(volume.clone());
            }
        }
        let path = format!("{group}/{name}");
        Ok(found.map(|(size, extent_size, stripes)| Self {
            path,
            extents: size / extent_size,
            extent_size,
            stripes,
            dependents,
        }))
    }

    /// LVM rounds a size up to the same number of extents on each stripe.
    pub fn compared_with(&self, extents: u64) -> Ordering {
        self.extents.div_ceil(self.stripes).cmp(&extents.div_ceil(self.stripes))
    }

    /// An earlier state may remove the others, so the error is a `Blocked` one.
    pub fn check_alone(&self, force: bool) -> Result<()> {
        if self.dependents.is_empty() || force {
            return Ok(());
        }
        Err(CallError::blocked(format_args!(
            "{} would take with it: {}; remove that first, or set force to True to destroy it",
            self.path,
            self.dependents.join(", ")
        )))
    }

    pub fn remove(&self, host: &Host, name: &str, confirms: bool) -> Result<String> {
        change(host, "lvremove", confirms, std::slice::from_ref(&self.path))?;
        Ok(format!("Logical volume \"{name}\" successfully removed"))
    }
}

/// Only `lvresize` can shrink a volume, and it does not always ask. So `lvextend` stands in for it unless `may_shrink`.
pub fn resize(host: &Host, path: &str, amount: &Amount, may_shrink: bool, resizefs: bool) -> Result<Dict> {
    let mut arguments = vec![amount.option()];
    arguments.extend(may_shrink.then(|| "--force".into()));
    arguments.extend(resizefs.then(|| "--resizefs".into()));
    arguments.extend(["--".into(), path.into()]);
    change(host, if may_shrink { "lvresize" } else { "lvextend" }, may_shrink, &arguments)?;
    Ok(dict! { "Output from lvresize" => format!("Logical volume \"{path}\" successfully resized.") })
}

/// The arguments that `lvm.lvcreate` and `lvm.lv_present` share.
#[derive(Params)]
pub struct Layout {
    pub vgname: String,
    size: Option<String>,
    extents: Option<String>,
    pub snapshot: Option<String>,
    pv: Vec<String>,
    #[default(false)]
    thinvolume: bool,
    #[default(false)]
    thinpool: bool,
    #[default(false)]
    pub force: Consent,
}

impl Layout {
    /// For a thin volume, `vgname` is `group/pool`.
    pub fn group(&self) -> &str {
        self.vgname.split_once('/').map_or(&self.vgname, |(group, _)| group)
    }

    pub fn amount(&self) -> Result<Option<Amount>> {
        Amount::new(self.size.clone(), self.extents.clone())
    }

    /// Those of `lvcreate`, for a volume that is a snapshot of `origin` if there is one.
    pub fn arguments(&self, probe: &Probe, name: &str, origin: Option<&str>, extra: &Dict) -> Result<Vec<String>> {
        let mut arguments = options(probe, extra, OPTIONS);
        match (self.thinvolume, self.thinpool, self.amount()?) {
            (true, true, _) => fail!("Please set only one of thinvolume or thinpool to True"),
            (true, _, Some(Amount::Size(size))) => arguments.extend(["--thin".into(), format!("--virtualsize={size}")]),
            (true, _, Some(_)) => fail!("Thin volume size cannot be specified as extents"),
            (_, _, amount) => arguments.push(Amount::required(amount.as_ref())?.option()),
        }
        arguments.push(format!("--{}={name}", if self.thinpool { "thinpool" } else { "name" }));
        arguments.extend(origin.map(|_| "--snapshot".into()));
        arguments.push("--".into());
        arguments.push(origin.map_or(self.vgname.clone(), |origin| format!("{}/{origin}", self.group())));
        arguments.extend(self.pv.iter().filter(|device| !device.is_empty()).cloned());
        Ok(arguments)
    }

    pub fn create(&self, host: &Host, name: &str, arguments: &[String]) -> Result<Dict> {
        change(host, "lvcreate", self.force.0, arguments).map_err(|error| {
            if !error.message.contains("wipe signatures") {
                return error;
            }
            let message = format!("{}\nIts space holds data of an earlier volume; force destroys that", error.message);
            error.with_message(message)
        })?;
        let mut created = describe(host, &format!("{}/{name}", self.group()))?;
        created.insert("Output from lvcreate", format!("Logical volume \"{name}\" created."));
        Ok(created)
    }
}

#[cfg(test)]
mod tests {
    use super::bytes_in;

    #[test]
    fn reads_sizes_as_lvm_does() {
        for (size, bytes) in [("10", 10 << 20), ("1.5G", 3 << 29), ("2GB", 2 << 30), ("8s", 4096), ("4kib", 4096)] {
            assert_eq!(bytes_in(size), Some(bytes), "{size}");
        }
        for size in ["", "+1G", "-1G", "0", "1x", "G", "1é", "1 G", "1gg"] {
            assert_eq!(bytes_in(size), None, "{size}");
        }
    }
}
