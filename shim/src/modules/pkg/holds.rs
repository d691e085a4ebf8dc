//! Setting and releasing holds, and Salt's words for that.

use brine_data::{Dict, dict};
use brine_wire::{Result, fail};

use super::{Options, PackageList, Packages, Reach, change};
use crate::Host;

impl Packages<'_> {
    /// The packages that a request to hold or release these names means.
    pub fn meant_for_holds(&self, list: PackageList) -> Result<PackageList> {
        let options = Options::plain()?;
        self.resolved(self.normalized(list, &options)?, Reach::Installed, &options)
    }

    /// Salt's `changes` for a hold that is set or released.
    pub fn hold_change(&self, held: bool) -> Dict {
        let free = if self.is_apt() { "install" } else { "" };
        if held { change(free, "hold") } else { change("hold", free) }
    }

    pub fn set_hold(&self, host: &Host, name: &str, held: bool) -> Result<()> {
        self.track(&mut Dict::new(), || self.provider.set_hold(host, name, held))?;
        if self.holds()?.contains(name) != held {
            fail!("the hold on {name} did not change");
        }
        Ok(())
    }
}

/// Sets or releases one hold, and gives Salt's account of it.
pub fn apply_hold(host: &Host, name: &str, held: bool) -> Result<Dict> {
    let packages = Packages::of(host)?;
    let mut changes = Dict::new();
    let is_due = packages.holds()?.contains(name) != held;
    if is_due {
        packages.set_hold(host, name, held)?;
        changes = packages.hold_change(held);
    }
    Ok(dict! { "name" => name, "changes" => changes, "result" => true, "comment" => hold_comment(name, held, is_due) })
}

pub fn hold_comment(name: &str, held: bool, changed: bool) -> String {
    let status = match (changed, held) {
        (true, true) => "now being held",
        (true, false) => "no longer being held",
        (false, true) => "already set to be held",
        (false, false) => "already set not to be held",
    };
    format!("Package {name} is {status}.")
}
