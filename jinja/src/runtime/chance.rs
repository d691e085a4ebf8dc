//! Randomness and the time. Clippy keeps them out of the rest of the crate, as a render that uses them is not replayed.
#![expect(clippy::disallowed_methods)]

use jiff::Zoned;
use jiff::civil::DateTime;

use super::Call;
use crate::fault::{Result, fault};

impl Call<'_, '_, '_> {
    pub fn dice(&self) -> Result<fastrand::Rng> {
        self.run()?.host.stop_recording();
        Ok(fastrand::Rng::new())
    }

    /// Fit for a password.
    pub fn fill_at_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.run()?.host.stop_recording();
        getrandom::fill(bytes).map_err(fault)
    }

    /// In the controller's time zone.
    pub fn now(&self) -> Result<DateTime> {
        self.run()?.host.stop_recording();
        Ok(Zoned::now().datetime())
    }
}
