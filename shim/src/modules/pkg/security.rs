//! Upgrades that take only security updates.

use brine_data::Dict;
use brine_wire::Result;

use super::providers::SecurityUpgrade;
use super::{Options, PackageList, Packages, Reach};
use crate::Host;
use crate::host::values::hide_credentials;

impl Packages<'_> {
    /// The security updates that are due, for the whole system or `only` for some packages.
    pub fn security_upgrade(&self, only: Option<PackageList>, options: &Options) -> Result<SecurityUpgrade> {
        let names = match only {
            Some(list) => Some(self.resolved(self.normalized(list, options)?, Reach::Installed, options)?.names()),
            None => None,
        };
        self.provider.security_upgrade(self.probe, names.as_deref(), options).map_err(hide_credentials)
    }

    /// Carries it out, and fails unless each package has at least the version that was foreseen.
    pub fn apply_security_upgrade(
        &self,
        host: &Host,
        upgrade: &SecurityUpgrade,
        options: &Options,
        changes: &mut Dict,
    ) -> Result<()> {
        if upgrade.versions.is_empty() {
            return Ok(());
        }
        self.track(changes, || self.provider.apply_security_upgrade(host, &upgrade.requests, options))?;
        self.check_arrival(&upgrade.versions, options)
    }
}
