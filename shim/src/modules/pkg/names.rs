//! Names that stand for another package: a virtual one, or one that exists only for a foreign architecture.

use brine_wire::Result;

use super::{Options, PackageList, Packages, Versions};
use crate::host::kernel;

/// How far a name that is no package's own may be followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// To an installed package of that name and another architecture.
    Foreign,
    /// Also to an installed package that provides the name.
    Installed,
    /// Also to what the repositories would install for the name.
    Offered,
}

impl Packages<'_> {
    /// The list with each name replaced by that of the package which answers to it.
    ///
    /// A name that is installed costs nothing. One that a repository has is never taken for another package.
    pub fn resolved(&self, mut list: PackageList, reach: Reach, options: &Options) -> Result<PackageList> {
        let inventory = self.inventory()?;
        let mut missing = list.names();
        missing.retain(|name| !inventory.installed.contains_key(name) && !inventory.unfinished.contains(name));
        if missing.is_empty() {
            return Ok(list);
        }

        let providers = match reach {
            Reach::Foreign => Versions::new(),
            _ => self.provider.installed_providers(self.probe, &missing)?,
        };
        let installed_stand_in = |name: &String| {
            let foreign = self.foreign(name, inventory.installed.keys());
            if foreign.is_some() || reach == Reach::Foreign {
                return foreign.cloned();
            }
            providers.get(name).or(inventory.providers.get(name))?.iter().min().cloned()
        };
        if reach != Reach::Offered {
            missing.retain(|name| installed_stand_in(name).is_some());
        }
        if missing.is_empty() || !self.has_indexes() {
            return Ok(list);
        }

        let mut offers = self.offers(&missing, options)?;
        offers.retain(|_, offer| offer.candidate.is_some());
        for (name, version) in &mut list.entries {
            if !missing.contains(name) || offers.contains_key(name) {
                continue;
            }
            let mut real = installed_stand_in(name).or_else(|| self.foreign(name, offers.keys()).cloned());
            if real.is_none() {
                real = only_one(self.provider.offered_providers(self.probe, name, options)?);
            }
            // The version of a virtual name says nothing about that of its provider.
            let is_pinned = version.as_ref().is_some_and(|version| version != "latest");
            if let Some(real) = real
                && (!is_pinned || self.provider.without_architecture(&real) == name)
            {
                *name = real;
            }
        }
        Ok(list)
    }

    pub fn resolved_name(&self, name: &str, reach: Reach, options: &Options) -> Result<String> {
        let list = self.resolved(PackageList { entries: vec![(name.into(), None)] }, reach, options)?;
        Ok(list.names().pop().unwrap_or_default())
    }

    /// Among `known`, the package `name` for another architecture.
    pub fn foreign<'k>(&self, name: &str, mut known: impl Iterator<Item = &'k String>) -> Option<&'k String> {
        known.find(|known| *known != name && self.provider.without_architecture(known) == name)
    }

    /// Before apt's first refresh, every name would pass for a virtual one.
    fn has_indexes(&self) -> bool {
        let has_lists = |folder| kernel::names_in(folder).iter().any(|name| name.contains("_Packages"));
        self.provider.traits().indexes.is_none_or(has_lists)
    }
}

/// Where several packages provide a name, none is chosen.
fn only_one(mut names: Vec<String>) -> Option<String> {
    names.sort();
    names.dedup();
    if names.len() == 1 { names.pop() } else { None }
}
