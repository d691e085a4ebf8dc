//! The history of runs. The names are Salt's, as are the defaults of PostgreSQL's.

use std::path::PathBuf;
use std::time::Duration;

use crate::config::schema::{sets, settings};
use crate::config::values::Seconds;
use crate::config::{Config, Located, OnUse};
use crate::user_file;

const USUAL_LIFE: Duration = Duration::from_secs(90 * 24 * 3600);

settings! {
    History, "History" {
        /// Each run is recorded, for `brine-run jobs.list_jobs`
        job_cache: bool = true => [sets(&["--no-history"], "false", "Leave this command out of the history")];
        /// local_cache for SQLite below cachedir, or pgjsonb for PostgreSQL
        master_job_cache: OnUse<Located<String>> = "local_cache";
        /// How long a run is kept; 0 for ever [default: 90 days]
        keep_jobs_seconds: OnUse<Option<Seconds>>;
        /// Salt's older name for that, in hours
        keep_jobs: OnUse<Option<Seconds>>;
        /// The oldest runs go when all have more than this many megabytes; 0 for no limit
        job_cache_size: OnUse<u64> = 256;
        /// The server of pgjsonb
        host as "returner.pgjsonb.host": OnUse<String> = "salt";
        /// Its port
        port as "returner.pgjsonb.port": OnUse<u16> = 5432;
        /// The role
        user as "returner.pgjsonb.user": OnUse<String> = "salt";
        /// The role's password
        password as "returner.pgjsonb.pass": OnUse<String> = "salt";
        /// The database
        dbname as "returner.pgjsonb.db": OnUse<String> = "salt";
        /// disable, prefer, require, verify-ca or verify-full
        sslmode as "returner.pgjsonb.sslmode": OnUse<Located<String>> = "prefer";
        /// The authorities to trust, in place of the system's
        sslrootcert as "returner.pgjsonb.sslrootcert": OnUse<Located<Option<PathBuf>>>;
        /// The client's certificate
        sslcert as "returner.pgjsonb.sslcert": OnUse<Located<Option<PathBuf>>>;
        /// That certificate's key
        sslkey as "returner.pgjsonb.sslkey": OnUse<Located<Option<PathBuf>>>;
        /// Refused: brine checks no revocation list
        sslcrl as "returner.pgjsonb.sslcrl": OnUse<Located<bool>>;
    }
}

impl History {
    pub(in crate::config) fn warn_of_other_cache(&self) {
        match self.master_job_cache.get() {
            Ok(name) if ["local_cache", "pgjsonb"].contains(&name.value.as_str()) => {}
            Ok(name) => {
                tracing::warn!("{}", name.refuse("brine lacks this one, and uses local_cache; it also has pgjsonb"))
            }
            Err(error) => tracing::warn!("{error}"),
        }
    }

    /// In bytes. Zero is for no limit.
    pub fn size_limit(&self) -> brine_wire::Result<u64> {
        Ok(self.job_cache_size.get()?.saturating_mul(1 << 20))
    }

    /// Zero is for ever.
    pub fn life(&self) -> brine_wire::Result<Duration> {
        let in_hours = self.keep_jobs.get()?.map(|Seconds(hours)| hours * 3600);
        Ok(self.keep_jobs_seconds.get()?.map(|Seconds(life)| life).or(in_hours).unwrap_or(USUAL_LIFE))
    }
}

impl Config {
    /// The later stands in for one that cannot be written.
    pub fn history_folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.cache_dir().join("history"), user_file::own_cache().join("history")];
        folders.dedup();
        folders
    }
}
