//! The settings of a run.
//!
//! `written` lays the master config, the Saltfile and the command line over each other. `settings` declares every
//! setting once, and [`Config`] holds their typed values. `misspelt` and `lacking` look at the keys that are left.
//! `minion` does the same with the minion config, for `brine-call`.

mod lacking;
mod main_file;
mod minion;
mod misspelt;
pub mod remotes;
mod saltfile;
pub mod schema;
pub mod settings;
mod typed;
pub mod values;
mod written;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_data::Dict;
use brine_wire::Result;

pub use lacking::{REFUSED, WARNED, in_minion_opts as lacking_in_minion_opts};
pub use minion::Minion;
pub use typed::{Located, OnUse};
pub use written::{Origin, Written};

use crate::secrets::{self, Stores};
use crate::user_file;
use main_file::Side;
use saltfile::{OWN_SECTION, SALT_RUN, SALT_SSH};
use settings::{Connecting, Files, Hosts, Jinja, Loading, Output, PerHost, Pillar, Project, Queue, Running, Safety};
use settings::{Git, History, Plans, Python, Review, Secrets, States, Targets};
use values::DataFolder;

const USUAL_FOLDER: &str = "/etc/salt";

#[derive(Clone)]
pub struct Config {
    pub project: Project,
    pub files: Files,
    pub states: States,
    pub pillar: Pillar,
    pub git: Git,
    pub jinja: Jinja,
    pub python: Python,
    pub targets: Targets,
    pub running: Running,
    pub safety: Safety,
    pub review: Review,
    pub plans: Plans,
    /// As they hold for the controller. Each roster entry has its own.
    pub per_host: PerHost,
    pub hosts: Hosts,
    pub connecting: Connecting,
    pub output: Output,
    pub history: History,
    pub queue: Queue,
    pub secrets: Secrets,
    pub stores: Arc<Stores>,
    /// Only for `brine-call`.
    pub minion: Option<Minion>,
    config_dir: PathBuf,
    written: Written,
}

impl Config {
    pub fn load(flags: Written) -> Result<Self> {
        Self::load_master(flags, &[SALT_SSH, OWN_SECTION])
    }

    /// A runner reaches the same hosts as `salt-ssh`, so it starts from that section's settings.
    pub fn load_for_runner(flags: Written) -> Result<Self> {
        Self::load_master(flags, &[SALT_SSH, SALT_RUN, OWN_SECTION])
    }

    fn load_master(flags: Written, sections: &[&str]) -> Result<Self> {
        let given = saltfile::under(flags, sections)?;
        let folder = config_dir(&given)?;

        let mut written = main_file::load(&folder, Side::Master)?;
        written.overlay(given);
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        written.values.insert("config_dir", &folder);
        Self::resolve(written, folder)
    }

    pub fn resolve(mut written: Written, config_dir: PathBuf) -> Result<Self> {
        let stores = written.open_stores()?;
        Ok(Self {
            project: Project::resolve(&written)?,
            files: Files::resolve(&written)?,
            states: States::resolve(&written)?,
            pillar: Pillar::resolve(&written)?,
            git: Git::resolve(&written)?,
            jinja: Jinja::resolve(&written)?,
            python: Python::resolve(&written)?,
            targets: Targets::resolve(&written)?,
            running: Running::resolve(&written)?,
            safety: Safety::resolve(&written)?,
            review: Review::resolve(&written)?,
            plans: Plans::resolve(&written)?,
            per_host: PerHost::resolve(&written)?,
            hosts: Hosts::resolve(&written)?,
            connecting: Connecting::resolve(&written)?,
            output: Output::resolve(&written)?,
            history: History::resolve(&written)?,
            queue: Queue::resolve(&written)?,
            secrets: Secrets::resolve(&written)?,
            stores,
            minion: None,
            config_dir,
            written,
        })
    }

    /// Refuses, or warns of, each key that brine would pass over. Call it once the log is set up.
    pub fn check_keys(&self) -> Result<()> {
        misspelt::check(&self.written, self.minion.is_some())?;
        self.check_review()?;
        self.history.warn_of_other_cache();
        lacking::check(self)
    }

    /// The same settings, with another kind of roster.
    pub fn with_roster(&self, kind: &str) -> Result<Self> {
        let mut written = self.written.clone();
        written.set("roster", kind, Origin::Other("the step".into()));
        let mut other = self.resolve_again(written)?;
        // It may have been typed at a prompt.
        other.connecting.ssh_passwd = self.connecting.ssh_passwd.clone();
        Ok(other)
    }

    fn resolve_again(&self, written: Written) -> Result<Self> {
        Ok(Self { minion: self.minion.clone(), ..Self::resolve(written, self.config_dir.clone())? })
    }

    /// The settings that a host's `minion_opts` may make, over those of the controller.
    pub fn for_host(&self, minion_opts: &Dict) -> Result<PerHost> {
        let mut written = self.written.only(&PerHost::GROUP);
        written.overlay(Written::of_minion_opts(minion_opts, &PerHost::GROUP));
        PerHost::resolve(&written)
    }

    /// Every key as it was written, also the site's own, without the passwords. Templates see this.
    pub fn public(&self) -> Dict {
        let mut values = self.written.values.clone();
        drop_passwords(&mut values);
        remotes::hide_secrets(&mut values);
        secrets::drop_credentials(&mut values);
        values
    }

    /// The same with the passwords, for the site's own code on the controller.
    pub fn whole(&self) -> &Dict {
        &self.written.values
    }

    /// The few settings that a host may know, as they were written.
    pub fn shown_to_hosts(&self) -> Dict {
        let shown = settings::all().filter(|setting| setting.shown_to_hosts);
        shown.filter_map(|setting| Some((setting.key, self.written.get(setting.key)?))).collect()
    }

    pub fn is_from_flag(&self, key: &str) -> bool {
        matches!(self.written.location(key).origin, Some(Origin::Flag(_)))
    }

    /// The files that the settings were read from.
    pub fn sources(&self) -> &[PathBuf] {
        &self.written.files
    }

    pub fn config_dir(&self) -> &Path {
        &self.config_dir
    }

    pub fn roster_file(&self) -> PathBuf {
        self.or_in_config_dir(&self.project.roster_file, "roster")
    }

    pub fn roster_dir(&self) -> PathBuf {
        self.or_in_config_dir(&self.hosts.roster_dir, "roster.d")
    }

    pub fn gpg_keydir(&self) -> PathBuf {
        self.or_in_config_dir(&self.pillar.gpg_keydir, "gpgkeys")
    }

    pub fn pki_dir(&self) -> PathBuf {
        self.below_root_dir(self.project.pki_dir.as_deref().unwrap_or(Path::new("/etc/salt/pki/master")))
    }

    /// Salt's `cachedir` where the project sets one, and otherwise a folder that any user can write.
    pub fn cache_dir(&self) -> PathBuf {
        match (&self.project.cachedir, &self.project.root_dir) {
            (None, None) => user_file::own_cache(),
            (Some(DataFolder(folder)), _) if !folder.as_os_str().is_empty() => self.below_root_dir(folder),
            _ => self.below_root_dir(Path::new("/var/cache/salt/master")),
        }
    }

    /// For the paths that Salt puts below `root_dir`.
    pub fn below_root_dir(&self, path: &Path) -> PathBuf {
        match &self.project.root_dir {
            Some(DataFolder(root)) if !path.starts_with(root) => root.join(path.strip_prefix("/").unwrap_or(path)),
            _ => path.into(),
        }
    }

    fn or_in_config_dir(&self, named: &Option<PathBuf>, usual_name: &str) -> PathBuf {
        named.clone().unwrap_or_else(|| self.config_dir.join(usual_name))
    }
}

/// The usual folder need not exist, but one that was named must.
fn config_dir(given: &Written) -> Result<PathBuf> {
    let setting = Loading::resolve(given)?.config_dir;
    match setting.value.clone().or_else(|| env::var_os("SALT_CONFIG_DIR").map(PathBuf::from)) {
        Some(folder) if folder.is_dir() => Ok(folder),
        Some(missing) => Err(setting.refuse(format_args!("the folder {} does not exist", missing.display()))),
        None => Ok(USUAL_FOLDER.into()),
    }
}

fn drop_passwords(values: &mut Dict) {
    values.retain(|key, _| !key.to_string().contains("passw") && key != "returner.pgjsonb.pass");
    for nested in values.values_mut().filter_map(|value| value.as_dict_mut()) {
        drop_passwords(nested);
    }
}
