//! Text to render, where it comes from, and how far it is trusted.

use std::path::Path;

use brine_wire::Result;

use super::RenderContext;
use crate::fileserver::{FileServer, Roots, Url};
use crate::user_file;

pub struct Source {
    /// Where its imports come from.
    pub roots: Roots,
    pub saltenv: String,
    /// Its path below the roots, which relative imports start from.
    pub name: String,
    /// How errors name it.
    pub label: String,
    pub text: String,
    /// Errors must not quote it.
    pub holds_secrets: bool,
    /// A host sent it, so it may use no renderer that acts with the operator's rights.
    pub from_host: bool,
    /// The operator wrote all of it, so it may be run as code.
    pub is_project_file: bool,
}

impl Source {
    /// The template of a managed file, which keeps its byte order mark.
    pub fn of_template(files: &FileServer, url: &Url, path: &Path) -> Result<Self> {
        Ok(Self::of_file(Roots::Files, &url.saltenv, &url.path, path, files.whole_text(path)?))
    }

    /// The file that `url` has led to.
    pub fn of_roots(context: &dyn RenderContext, roots: Roots, url: &Url, path: &Path) -> Result<Self> {
        if roots == Roots::Files {
            context.note_use(url)?;
        }
        Ok(Self::of_file(roots, &url.saltenv, &url.path, path, context.tree(roots).text(path)?))
    }

    /// A file that lies elsewhere.
    pub fn read(roots: Roots, saltenv: &str, name: &str, path: &Path) -> Result<Self> {
        Ok(Self::of_file(roots, saltenv, name, path, user_file::read(path)?))
    }

    fn of_file(roots: Roots, saltenv: &str, name: &str, path: &Path, text: String) -> Self {
        Self {
            label: path.display().to_string(),
            holds_secrets: roots == Roots::Pillar,
            is_project_file: true,
            ..Self::inline(roots, saltenv, name, text)
        }
    }

    /// Text that is no file of the roots. Nothing is known of it, so it counts as secret and is never run as code.
    pub fn inline(roots: Roots, saltenv: &str, name: &str, text: String) -> Self {
        Self {
            roots,
            saltenv: saltenv.into(),
            name: name.into(),
            label: name.into(),
            text,
            holds_secrets: true,
            from_host: false,
            is_project_file: false,
        }
    }
}
