//! The user's project as it lies on the controller. All hosts of a run share it.

use std::sync::Arc;

use brine_wire::Result;

use crate::config::Config;
use crate::fileserver::FileServer;
use crate::pillar::Sources;
use crate::python::Site;
use crate::render::Renderers;
use crate::runner::reactor::Reactors;

pub struct Project {
    pub config: Config,
    pub files: Arc<FileServer>,
    pub pillar_files: Arc<FileServer>,
    pub pillar_sources: Sources,
    pub python: Site,
    pub renderers: Renderers,
    pub reactors: Reactors,
}

/// One of the project's two trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Roots {
    Files,
    Pillar,
}

impl Project {
    pub fn open(config: Config) -> Result<Self> {
        let pillar_files = FileServer::new(&config, "pillar_roots", "/srv/pillar", Vec::new())?;
        let mut private = config.files.clone();
        private.extend(pillar_files.all_roots().cloned());
        private.push(config.path_in_config_dir("roster_file", "roster")?);
        private.push(config.path_in_config_dir("gpg_keydir", "gpgkeys")?);
        private.push(config.path_in_root_dir("pki_dir", "/etc/salt/pki/master")?);
        let files = FileServer::new(&config, "file_roots", "/srv/salt", private)?;
        Ok(Self {
            python: Site::read(&config, &files)?,
            files: Arc::new(files),
            pillar_files: Arc::new(pillar_files),
            pillar_sources: Sources::new(&config)?,
            renderers: Renderers::new(&config)?,
            reactors: Reactors::new(&config)?,
            config,
        })
    }

    pub fn tree(&self, roots: Roots) -> &Arc<FileServer> {
        match roots {
            Roots::Files => &self.files,
            Roots::Pillar => &self.pillar_files,
        }
    }
}
