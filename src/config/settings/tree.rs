//! The state tree and pillar: where their files are, and how they are read.

use std::path::PathBuf;

use brine_data::{Dict, Value};

use crate::config::schema::settings;
use crate::config::values::{PillarMerging, TopMerging};
use crate::config::{Located, OnUse};

settings! {
    Files, "Files" {
        /// The folders of each environment's states and files [default: /srv/salt]
        file_roots: Located<Option<Dict>>;
        /// The folders of each environment's pillar [default: /srv/pillar]
        pillar_roots: Located<Option<Dict>>;
        /// Globs of the files to leave out
        file_ignore_glob: Vec<String>;
        /// Regular expressions of the files to leave out
        file_ignore_regex: Located<Vec<String>>;
        /// Follow a link that leaves its root
        fileserver_followsymlinks: bool = true;
        /// Do not follow a link that leaves its root
        fileserver_ignoresymlinks: bool;
        /// `roots` and `gitfs`, of which the first that has a file wins [default: roots]
        fileserver_backend: Located<Vec<String>>;
    }
}

settings! {
    States, "States" {
        /// The renderers of a file that has no `#!` line
        renderer: Located<String> = "jinja|yaml", shown_to_hosts;
        /// The name of the top files, of pillar too
        state_top: String = "top.sls", shown_to_hosts;
        /// The only environment whose top file counts
        state_top_saltenv: Option<String>;
        /// merge, same or merge_all
        top_file_merging_strategy: OnUse<TopMerging> = "merge";
        /// Under `same`, the environment whose top file stands in for a missing one
        default_top: String = "base";
        /// The order in which environments are merged, of pillar too
        env_order: Vec<String>;
        /// The Python modules that add SLS names to what the top files give a host, each with its settings
        master_tops: Located<Dict>;
        /// What they add comes first
        master_tops_first: bool;
        /// States run in the order in which they are written
        state_auto_order: bool = true;
    }
}

settings! {
    Pillar, "Pillar" {
        /// Further sources: cmd_yaml, cmd_json, file_tree, git, vault, sops, age, and modules in Python
        ext_pillar: Located<Vec<Dict>>;
        /// Those of them to leave out
        exclude_ext_pillar: Vec<String>;
        /// They come before the pillar roots, which then see them and win over them
        ext_pillar_first: bool;
        /// smart, recurse, overwrite or none
        pillar_source_merging_strategy: PillarMerging = "smart", shown_to_hosts;
        /// Lists are joined, where the later would replace the earlier
        pillar_merge_lists: bool, shown_to_hosts;
        /// An included file wins over the one that includes it
        pillar_includes_override_sls: bool;
        /// A call's `saltenv` is also its `pillarenv`
        pillarenv_from_saltenv: bool;
        /// Pillar holds the settings, without their passwords, as `master`
        pillar_opts: bool;
        /// Globs of the keys whose values are masked as secrets, such as `*:password`
        secret_pillar: Vec<String>;
        /// The keys of the gpg renderer [default: gpgkeys, in the config folder]
        gpg_keydir: Option<PathBuf>;
    }
}

settings! {
    /// salt-ssh renders the templates of files on the host. So those go by the host's `minion_opts` alone.
    Jinja, "Jinja, also in minion_opts for the templates of files" {
        /// Jinja's settings for SLS files
        jinja_sls_env: Located<Value>, shown_to_hosts;
        /// Jinja's settings for other templates
        jinja_env: Located<Value>, shown_to_hosts;
        /// `trim_blocks` for both
        jinja_trim_blocks: bool;
        /// `lstrip_blocks` for both
        jinja_lstrip_blocks: bool;
        /// An undefined variable is empty, and no error
        allow_undefined: bool;
    }
}
