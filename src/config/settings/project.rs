//! Where the project is, and what holds for a whole command.

use std::path::PathBuf;

use brine_data::Value;

use crate::config::Located;
use crate::config::schema::{Group, Setting, on, settings, text};
use crate::config::values::{DataFolder, Names};

settings! {
    /// These say where the other settings are, and so are read first.
    Loading, "Project" {
        /// The Saltfile, in place of ./Saltfile or ~/.salt/Saltfile
        saltfile: Option<PathBuf> => [text(&["--saltfile"], "FILE")];
        /// The folder of the master config, or of brine-call's minion config [default: /etc/salt]
        config_dir: Located<Option<PathBuf>> => [text(&["--config-dir", "-c"], "DIR")];
    }
}

settings! {
    /// These count only in the master config's own files.
    Includes, "Project" {
        /// The files that the master config always includes [default: master.d/*.conf]
        default_include: Option<String>;
        /// Further files of the master config, or patterns of them
        include: Vec<String>;
    }
}

settings! {
    Project, "Project" {
        /// flat, dir, sshconfig, sshknownhosts, ansible or scan
        roster: Located<String> = "flat" => [text(&["--roster"], "KIND")];
        /// The roster [default: roster, in the config folder]
        roster_file: Option<PathBuf> => [text(&["--roster-file"], "FILE")];
        /// Keep these key=value arguments as text; separate names by commas
        no_parse: Names => [text(&["--no-parse"], "NAMES")];
        /// How many hosts run at a time
        ssh_max_procs: usize = 25 => [text(&["--max-procs"], "N")];
        /// A job id, for the hosts' journals and for `opts['jid']`
        jid: Option<Value> => [text(&["--jid"], "JID")];
        /// The controller's id, before `_master` [default: its host name]
        id: Option<String>;
        /// The folder that `cachedir`, `pki_dir` and `sqlite_queue_dir` lie below
        root_dir: Option<DataFolder>;
        /// For the history, pushed files and the queue [default: ~/.cache/brine, or /var/cache/salt/master below a root_dir]
        cachedir: Option<DataFolder>;
        /// Holds salt-ssh's own key, as `ssh/salt-ssh.rsa` [default: /etc/salt/pki/master]
        pki_dir: Option<PathBuf>;
        /// Patterns of event tags, each with its SLS files; or a file that lists them
        reactor: Located<Value>;
    }
}

const NO_BUNDLE: &str = "There is no Python bundle";

/// salt-ssh's flags for what brine has no need of. Nothing reads them, so they have no struct.
pub const WITHOUT_EFFECT: Group = Group {
    title: "Accepted without effect",
    settings: &[
        Setting::new(
            "refresh_cache",
            "Every run reads the files and asks the hosts anew",
            &[on(&["--refresh", "--refresh-cache"])],
        ),
        Setting::new(
            "extra_filerefs",
            "Every file of the roots is within reach",
            &[text(&["--extra-filerefs"], "LIST")],
        ),
        Setting::new("regen_thin", NO_BUNDLE, &[on(&["--regen-thin", "--thin", "-t"])]),
        Setting::new("relenv", NO_BUNDLE, &[on(&["--relenv"])]),
        Setting::new("min_extra_mods", NO_BUNDLE, &[text(&["--min-extra-modules"], "LIST")]),
        Setting::new("thin_extra_mods", NO_BUNDLE, &[text(&["--thin-extra-modules"], "LIST")]),
        Setting::new("thin_exclude_saltexts", NO_BUNDLE, &[on(&["--thin-exclude-saltexts"])]),
        Setting::new("python2_bin", NO_BUNDLE, &[text(&["--python2-bin"], "FILE")]),
        Setting::new("hard_crash", "There is no Python traceback to show", &[on(&["--hard-crash"])]),
    ],
};
