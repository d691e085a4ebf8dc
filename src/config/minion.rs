//! The settings of `brine-call`: the minion config, under the Saltfile's `salt-call` section and the flags.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_shim::host::files::user_name;
use brine_shim::host::network::names;
use brine_wire::Result;

use super::main_file::{self, Side};
use super::settings::{CALL_REFUSED, Calling, Masterless, NEEDS_MASTER, Python};
use super::written::parse_mapping;
use super::{Config, Origin, USUAL_FOLDER, Written, config_dir, lacking, saltfile};
use crate::user_file;

/// Without these, a call would be another than the one that was meant.
const REFUSED: [(&str, &str); 6] = [
    ("use_master_when_local", NEEDS_MASTER),
    ("id_function", "brine lacks it; set id, or give --id"),
    ("sudo_user", "brine-call does not change its user; start it through sudo"),
    ("confirm", "brine-call asks nothing; run it with test=True first"),
    ("guard", "brine-call makes no login that could prove the way in"),
    ("offline", "brine-call always uses this machine"),
];

/// This machine, as the one host of `brine-call`.
#[derive(Clone)]
pub struct Minion {
    pub id: String,
    pub grains: Dict,
    /// The shim reads it by itself, and lets states change it.
    pub grains_file: PathBuf,
    /// What its templates and modules see as `opts`.
    pub opts: Dict,
    pub call: Calling,
}

impl Config {
    pub fn load_minion(flags: Written) -> Result<Self> {
        let given = saltfile::under(flags, &[saltfile::SALT_CALL])?;
        let folder = config_dir(&given)?;
        let mut written = main_file::load(&folder, Side::Minion)?;
        let more_modules = Masterless::resolve(&given)?.module_dirs;
        let mut module_dirs = Masterless::resolve(&written)?.module_dirs;
        module_dirs.extend(more_modules.iter().flat_map(|list| list.split(',')).map(String::from));
        written.overlay(given);
        let folder = std::path::absolute(&folder).unwrap_or(folder);

        let own = Masterless::resolve(&written)?;
        refuse_what_cannot_work(&written, &own)?;
        let mut derived = dict! { "config_dir" => &folder, "file_client" => "local", "record_facts" => false };
        for (key, folders) in [("file_roots", &own.file_root), ("pillar_roots", &own.pillar_root)] {
            if !folders.is_empty() {
                derived.insert(key, dict! { "base" => absolute(folders) });
            }
        }
        if !own.states_dir.is_empty() {
            derived.insert("states_dirs", absolute(&own.states_dir));
        }
        if !module_dirs.is_empty() {
            derived.insert("module_dirs", module_dirs);
        }
        for (key, value) in derived {
            written.set(&key.to_string(), value, Origin::Other("brine-call".into()));
        }

        let mut config = Self::resolve(written, folder)?;
        if let Some(path) = own.log_file.as_ref().filter(|path| !path.contains("://")) {
            let path = config.below_root_dir(Path::new(path));
            config.output.ssh_log_file.get_or_insert(path);
        }
        config.minion = Some(Minion::new(&config, own)?);
        Ok(config)
    }
}

impl Minion {
    fn new(config: &Config, own: Masterless) -> Result<Self> {
        let grains_file = config.config_dir().join("grains");
        // The shim would go on without a file that it cannot read.
        if grains_file.is_file() {
            parse_mapping(&grains_file, &user_file::read(&grains_file)?)?;
        }

        let mut opts =
            dict! { "conf_file" => config.config_dir().join("minion"), "root_dir" => "/", "user" => own_user() };
        opts.extend(config.written.values.clone());
        // The command warns of the settings that brine lacks, and acts on the folders. Its host has no part in either.
        opts.retain(|key, _| {
            let key = key.to_string();
            let is_of_python = Python::GROUP.settings.iter().any(|setting| setting.key == key);
            !lacking::is_lacking(&key) && !is_of_python && key != "file_roots" && key != "pillar_roots"
        });
        let cachedir = own.cachedir.as_deref().unwrap_or(Path::new("/var/cache/salt/minion"));
        opts.insert("cachedir", config.below_root_dir(cachedir));
        Ok(Self {
            id: id(config, &own)?,
            grains: own.grains.clone(),
            grains_file,
            opts,
            call: Calling::resolve(&config.written)?,
        })
    }
}

fn refuse_what_cannot_work(written: &Written, own: &Masterless) -> Result<()> {
    for setting in CALL_REFUSED.settings {
        let location = written.location(setting.key);
        // A minion that has a master may be called with --local, and its config then still has these.
        let is_set_aside =
            ["master", "return"].contains(&setting.key) && matches!(location.origin, Some(Origin::ConfigFile(_)));
        if written.values.flag(setting.key) && !is_set_aside {
            return Err(location.refuse(setting.doc));
        }
    }
    if let Some((key, reason)) = REFUSED.iter().find(|(key, _)| written.values.flag(key)) {
        return Err(written.location(key).refuse(reason));
    }

    let client = own.file_client.value.as_deref();
    let is_local = own.local || client == Some("local") || own.master_type.as_deref() == Some("disable");
    let problem = "brine cannot ask a master; give --local, or set file_client: local, to use this machine's own files";
    if !is_local && client.is_some() {
        return Err(own.file_client.refuse(problem));
    }
    if !is_local && written.values.flag("master") {
        return Err(written.location("master").refuse(problem));
    }

    match &own.user.value {
        Some(user) if own_user() != *user.as_str() => {
            Err(own.user.refuse(format_args!("brine-call does not change its user; start it as {user}")))
        }
        _ => Ok(()),
    }
}

fn own_user() -> Value {
    user_name(rustix::process::geteuid().as_raw())
}

fn absolute(folders: &[PathBuf]) -> Value {
    folders.iter().map(|folder| std::path::absolute(folder).unwrap_or(folder.clone())).collect()
}

fn id(config: &Config, own: &Masterless) -> Result<String> {
    let id = match own.id.clone().filter(|id| !id.is_empty()) {
        Some(id) if config.is_from_flag("id") => return Ok(id),
        Some(id) => id,
        None => cached_id(config, own)?.unwrap_or_else(|| id_from_host_name(own)),
    };
    Ok(match &own.append_domain {
        Some(domain) if !id.ends_with(domain) && !id.ends_with('.') => format!("{id}.{domain}"),
        _ => id,
    })
}

/// As in Salt, the file is in the usual folder whichever one the config is in.
fn cached_id(config: &Config, own: &Masterless) -> Result<Option<String>> {
    let path = config.below_root_dir(&Path::new(USUAL_FOLDER).join("minion_id"));
    if !own.minion_id_caching || !path.is_file() {
        return Ok(None);
    }
    let text = user_file::read(&path)?;
    Ok(text.lines().next().map(str::trim).filter(|id| !["", "localhost"].contains(id)).map(String::from))
}

fn id_from_host_name(own: &Masterless) -> String {
    let mut id = names::fqdn();
    if id.starts_with("localhost") {
        id = names::hostname();
    }
    if own.minion_id_lowercase {
        id = id.to_lowercase();
    }
    let unwanted = &own.minion_id_remove_domain;
    let is_unwanted = |domain: &str| match unwanted.as_str() {
        Some(unwanted) => domain.eq_ignore_ascii_case(unwanted),
        None => unwanted.is_truthy(),
    };
    if let Some((dot, _)) = id.match_indices('.').find(|(dot, _)| is_unwanted(&id[dot + 1..])) {
        id.truncate(dot);
    }
    id
}
