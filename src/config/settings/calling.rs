//! The settings that only `brine-call` has. The keys are salt-call's.

use std::path::PathBuf;

use brine_data::{Dict, Value};

use crate::config::Located;
use crate::config::schema::{Group, Setting, many, on, settings, text, typed};

settings! {
    /// `config/minion.rs` turns these into the settings of other groups, and into the one host.
    Masterless, "This machine" {
        /// Use no master, even where the minion config names one
        local: bool => [on(&["--local"])];
        /// The id of this machine [default: /etc/salt/minion_id, or its full host name]
        id: Option<String> => [text(&["--id"], "ID")];
        /// A folder of states and files, in place of `file_roots`; may be repeated
        file_root: Vec<PathBuf> => [many(&["--file-root"], "DIR")];
        /// A folder of pillar, in place of `pillar_roots`; may be repeated
        pillar_root: Vec<PathBuf> => [many(&["--pillar-root"], "DIR")];
        /// A folder of state modules, in place of `states_dirs`; may be repeated
        states_dir: Vec<PathBuf> => [many(&["--states-dir"], "DIR")];
        /// More folders of execution modules; may be repeated, or separated by commas
        module_dirs: Vec<String> => [many(&["--module-dirs", "-m"], "DIR")];
        /// For git remotes and the mine [default: ~/.cache/brine]
        cachedir: Option<PathBuf> => [text(&["--cachedir"], "DIR")];
        /// Grains, which win over those of the `grains` file and those that are detected
        grains: Dict;
        /// `local` is the same as --local
        file_client: Located<Option<String>>;
        /// `disable` is the same as --local
        master_type: Option<String>;
        /// The user that the call must run as; brine does not change to it
        user: Located<Option<String>> => [text(&["--priv"], "USER")];
        /// The same as --log-file, but below `root_dir`. The URL of a syslog has no effect
        log_file: Option<String>;
        /// Read the id from /etc/salt/minion_id, below `root_dir`
        minion_id_caching: bool = true;
        /// An id that comes from the host name is put in lower case
        minion_id_lowercase: bool;
        /// It loses this domain, or with True any
        minion_id_remove_domain: Value;
        /// A domain that the id gains
        append_domain: Option<String>;
    }
}

settings! {
    Calling, "The call" {
        /// Print the grains
        prints_grains as "grains_run": bool => [on(&["--grains", "-g"])];
        /// Print the documentation of all functions, or of those whose names start with FUNCTION
        prints_doc as "doc": bool => [on(&["--doc", "--documentation", "-d"])];
        /// Exit with the function's own retcode
        retcode_passthrough: bool => [on(&["--retcode-passthrough"])];
        /// Print the result with its jid, retcode, function and arguments
        print_metadata: bool => [on(&["--metadata"])];
        /// A value that --metadata prints too
        metadata: Option<Value> => [typed(&["--set-metadata"], "VALUE")];
    }
}

/// The parser acts on it.
pub const ARGS_STDIN: &str = "--args-stdin";

/// Flags of salt-call's for settings that have their fields in other groups.
pub const CALL_FLAGS: Group = Group {
    title: "The call",
    settings: &[
        Setting::new(
            "args_stdin",
            "Read more options and arguments from stdin, one a line; only as a flag",
            &[on(&[ARGS_STDIN])],
        ),
        Setting::new("state_output_diff", "Leave out the states that had nothing to do", &[on(&["--output-diff"])]),
    ],
};

pub const NEEDS_MASTER: &str = "it needs a master, and brine has none";
const NO_EXECUTORS: &str = "brine has no executors";

/// Each one's text is the reason.
pub const CALL_REFUSED: Group = Group {
    title: "Refused",
    settings: &[
        Setting::new("master", NEEDS_MASTER, &[text(&["--master"], "HOST")]),
        Setting::new("return", "brine has no returners; use --out-file", &[text(&["--return"], "RETURNER")]),
        Setting::new("proxyid", "brine has no proxy minions", &[text(&["--proxyid"], "ID")]),
        Setting::new("resources_dispatch", "brine has no resources", &[on(&["--resources", "-r"])]),
        Setting::new("module_executors", NO_EXECUTORS, &[text(&["--module-executors"], "LIST")]),
        Setting::new("executor_opts", NO_EXECUTORS, &[text(&["--executor-opts"], "OPTIONS")]),
        Setting::new(
            "profiling_enabled",
            "there is no Python to profile; use --profile",
            &[on(&["--enable-profiling"])],
        ),
    ],
};

pub const CALL_WITHOUT_EFFECT: Group = Group {
    title: "Accepted without effect",
    settings: &[
        Setting::new("no_return_event", "There is no master to tell", &[on(&["--no-return-event"])]),
        Setting::new("auth_timeout", "There is no master to wait for", &[text(&["--timeout", "-t"], "SECONDS")]),
        Setting::new("refresh_grains_cache", "Grains are never cached", &[on(&["--refresh-grains-cache"])]),
        Setting::new("skip_grains", "Grains are found as usual, with a warning", &[on(&["--skip-grains"])]),
        Setting::new("resources_tgt", "It is for --resources", &[text(&["--tgt"], "TARGET")]),
        Setting::new("resources_tgt_type", "It is for --resources", &[text(&["--tgt-type"], "KIND")]),
        Setting::new("profiling_path", "It is for --enable-profiling", &[text(&["--profiling-path"], "DIR")]),
    ],
};

pub const CALL_GROUPS: &[Group] = &[Masterless::GROUP, Calling::GROUP, CALL_FLAGS, CALL_REFUSED, CALL_WITHOUT_EFFECT];
