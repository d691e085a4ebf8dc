//! Where Python code comes from, beside the file roots.

use std::path::PathBuf;

use crate::config::Located;
use crate::config::schema::settings;

settings! {
    Python, "Python" {
        /// Virtualenvs or folders of packages, from which brine borrows what it lacks
        python_packages: Located<Vec<PathBuf>>;
        /// A folder with the site's `modules`, `pillar`, `runners` and so on, which the file roots win over
        extension_modules: Option<PathBuf>;
        /// More such folders, which win over the file roots. A file directly in one is an execution module
        module_dirs: Vec<PathBuf>;
        /// Folders of state modules
        states_dirs: Vec<PathBuf>;
        /// Folders of grains modules
        grains_dirs: Vec<PathBuf>;
        /// Folders of utility modules
        utils_dirs: Vec<PathBuf>;
        /// Folders of `ext_pillar` modules
        pillar_dirs: Vec<PathBuf>;
        /// Folders of renderers
        render_dirs: Vec<PathBuf>;
        /// Folders of rosters
        roster_dirs: Vec<PathBuf>;
        /// Folders of runners
        runner_dirs: Vec<PathBuf>;
        /// Folders of `sdb` drivers
        sdb_dirs: Vec<PathBuf>;
        /// Folders of `master_tops` modules
        top_dirs: Vec<PathBuf>;
        /// Folders of wrapper modules
        wrapper_dirs: Vec<PathBuf>;
    }
}
