//! The user's project as it lies on the controller. All hosts of a run share it.

mod reactors;
mod revision;

use std::sync::Arc;

use brine_wire::{PythonKind, Result};

use crate::config::Config;
use crate::fileserver::{FileServer, Roots};
use crate::git::Repositories;
use crate::pillar::Sources;
use crate::python::Site;
use crate::render::Renderers;
use reactors::Reactors;

pub struct Project {
    pub config: Config,
    pub files: Arc<FileServer>,
    pub pillar_files: Arc<FileServer>,
    pub git: Arc<Repositories>,
    pub pillar_sources: Sources,
    pub python: Site,
    pub renderers: Renderers,
    pub reactors: Reactors,
}

impl Project {
    /// The site's Python is told the names of the `controller_functions`.
    pub fn open(config: Config, controller_functions: Vec<String>) -> Result<Self> {
        Self::with_git(Arc::new(Repositories::new(&config)?), config, controller_functions)
    }

    fn with_git(git: Arc<Repositories>, config: Config, controller_functions: Vec<String>) -> Result<Self> {
        let pillar_files = FileServer::new(&config.files, Roots::Pillar, &[])?;

        // A file root may well be the project's whole folder, and any host can read the file roots.
        let mut private = config.sources().to_vec();
        private.extend(pillar_files.all_roots().cloned());
        private.extend([config.roster_file(), config.gpg_keydir(), config.pki_dir()]);
        private.extend(config.facts_folders());
        private.extend(config.secret_files());
        let files = FileServer::new(&config.files, Roots::Files, &private)?.with_backends(&config, &git)?;

        let python = Site::read(&config, &files, controller_functions)?;
        let is_pillar = |name: &str, borrows| python.may_define(PythonKind::Pillar, name, borrows);
        Ok(Self {
            files: Arc::new(files),
            pillar_files: Arc::new(pillar_files),
            pillar_sources: Sources::new(&config, &git, &is_pillar)?,
            renderers: Renderers::new(&config, &|name| python.may_define(PythonKind::Renderers, name, true))?,
            reactors: Reactors::new(&config.project.reactor)?,
            python,
            git,
            config,
        })
    }

    /// The same project as it is now, under these settings.
    pub fn open_again(&self, config: Config, git: Arc<Repositories>) -> Result<Self> {
        Self::with_git(git, config, self.python.setup.controller_functions.clone())
    }

    /// From now on, each file of the roots stays as it was when it was first read.
    pub fn read_once(&self) {
        self.files.set_read_once(true);
        self.pillar_files.set_read_once(true);
    }

    /// The end of that.
    pub fn read_when_needed(&self) {
        self.files.set_read_once(false);
        self.pillar_files.set_read_once(false);
        self.forget_files();
    }

    /// Each file of the roots is read again when it is next wanted.
    pub fn forget_files(&self) {
        self.files.forget();
        self.pillar_files.forget();
        self.renderers.jinja.forget();
    }

    pub fn tree(&self, roots: Roots) -> &Arc<FileServer> {
        match roots {
            Roots::Files => &self.files,
            Roots::Pillar => &self.pillar_files,
        }
    }
}
