//! Which hosts a command runs on, and how.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use brine_data::{Dict, Value};

use crate::config::schema::{on, sets, settings, text};
use crate::config::values::{Batches, Limit, Ports, Rerun, Seconds, Share};
use crate::config::{Located, OnUse};

settings! {
    Targets, "Targets" {
        /// List the hosts that the target matches, or with none the whole roster
        list_hosts: bool => [on(&["--hosts", "-H"])];
        /// The kind of target
        selected_target_option: String = "glob" => [
            sets(&["--list", "-L"], "list", "The target is a list of ids"),
            sets(&["--pcre", "-E"], "pcre", "The target is a regular expression"),
            sets(&["--nodegroup", "-N"], "nodegroup", "The target is a nodegroup, or a group of an Ansible inventory"),
            sets(&["--grain", "-G"], "grain", "The target is grain:glob; a host is asked unless its roster grains decide"),
            sets(&["--grain-pcre", "-P"], "grain_pcre", "The target is grain:regex"),
            sets(&["--pillar", "-I"], "pillar", "The target is key:glob in pillar"),
            sets(&["--compound", "-C"], "compound", "The target is a compound expression"),
            sets(&["--range", "-R"], "range", "Refused: brine has no range matcher"),
        ];
        /// What separates the keys of a grain or pillar target
        delimiter: String = ":" => [text(&["--delimiter"], "TEXT")];
        /// Only N of the targeted hosts, picked at random
        subset: Option<NonZeroUsize> => [text(&["--subset"], "N")];
        /// Only the hosts that are still `failed`, or of those the `unreachable`
        rerun: Option<Rerun> => [text(&["--rerun"], "WHICH")];
        /// Add a user@host target to the flat roster
        ssh_update_roster: bool => [on(&["--update-roster"])];
        /// The ports that the scan roster tries
        ssh_scan_ports: OnUse<Ports> = 22 => [text(&["--scan-ports"], "PORTS")];
        /// How long the scan roster waits for each
        ssh_scan_timeout: OnUse<Seconds> = 1 => [text(&["--scan-timeout"], "SECONDS")];
        /// Named targets, for the command line and for top files
        nodegroups: Dict;
        /// Named lists of ids, which win over the roster's groups and over `nodegroups`
        ssh_list_nodegroups: OnUse<Dict>;
    }
}

settings! {
    Running, "Running" {
        /// Run the words after the target as a shell command, with no shim; put brine's flags before it
        raw_shell: bool => [on(&["--raw-shell", "--raw", "-r"])];
        /// Run in batches of this many hosts, one after another; of a list such as 1,10%,50% the first is a canary and the last repeats
        batch: Option<Batches> => [text(&["--batch-size", "--batch", "-b"], "N|N%,...")];
        /// Wait this long between batches
        batch_wait: Option<Seconds> => [text(&["--batch-wait"], "SECONDS")];
        /// Start no further host once more than this many have failed
        max_failures: Option<Share> => [
            text(&["--max-failures"], "N|N%"),
            sets(&["--failhard"], "0", "The same as --max-failures 0"),
        ];
        /// The limit on one call of custom Python; 0 for none
        python_timeout: u64 = 3600 => [text(&["--python-timeout"], "SECONDS")];
    }
}

settings! {
    Safety, "Safe changes" {
        /// Stop a host's run or call after this long, with the commands that it is running; 0 for no limit
        run_timeout: Option<Seconds> => [text(&["--run-timeout"], "SECONDS")];
        /// How long to try to get back to a run whose connection is lost [default: --timeout, and at least 30]
        reconnect_timeout: Option<Seconds> => [text(&["--reconnect-timeout"], "SECONDS")];
        /// A host undoes its run unless brine gets in with a new login this soon after it; 0 for no guard
        guard: Option<Seconds> => [text(&["--guard"], "SECONDS")];
        /// A host undoes its run if that fails
        undo_on_failure: bool => [on(&["--undo-on-failure"])];
    }
}

impl Safety {
    pub fn guard_time(&self) -> Option<Duration> {
        self.guard.map(|Seconds(time)| time).filter(|time| !time.is_zero())
    }
}

settings! {
    /// A host's `minion_opts` may make these for that host.
    PerHost, "For each host, also in minion_opts" {
        /// The hosts' Python, for custom modules, states and grains [default: python3]
        python3_bin: Option<Value> => [text(&["--python3-bin"], "FILE")];
        /// For `pkg`, `service` or another module, the name of the Python file that stands for it
        providers: Dict;
        /// Python states that have a `mod_aggregate` use it: all, or those of the listed modules
        state_aggregate: Value;
        /// Every state run is a dry one, unless it says `test=False`
        test: bool;
        /// The only environment of states
        saltenv: Option<String>;
        /// Salt's older name for `saltenv`
        environment: Option<String>;
        /// The only environment of pillar
        pillarenv: Option<String>;
        /// A run, and a step of an orchestration, ends at its first failure
        failhard: bool, shown_to_hosts;
        /// A state run waits for another to end, where it would be refused
        state_queue: bool;
        /// How many `parallel` states run at a time; 0 for no limit
        state_max_parallel: OnUse<Limit> = 0;
        /// The host keeps a journal, for undo and for reactions that are owed
        journal: bool = true => [sets(&["--no-journal"], "false", "Keep no journal on the hosts")];
        /// How many runs the journal holds
        journal_runs: NonZeroUsize = 20;
        /// How many megabytes it holds
        journal_size: u64 = 256;
        /// `pillar.get` fails for a missing key that has no default
        pillar_raise_on_missing: bool, shown_to_hosts;
    }
}

settings! {
    Hosts, "Rosters and the mine" {
        /// The keys that a roster entry has unless it sets them itself
        roster_defaults: OnUse<Dict>;
        /// The folder of the dir roster [default: roster.d, in the config folder]
        roster_dir: Option<PathBuf>;
        /// The domain of the dir roster's hosts
        roster_domain: OnUse<Option<String>>;
        /// The file of the sshconfig roster [default: ~/.ssh/config]
        ssh_config_file: OnUse<Option<PathBuf>>;
        /// The file of the sshknownhosts roster [default: ~/.ssh/known_hosts]
        ssh_known_hosts_file: OnUse<Option<PathBuf>>;
        /// Every host's `minion_opts`, under its own
        ssh_minion_opts: OnUse<Dict>;
        /// Every host's grains, under those of its roster entry
        ssh_grains: OnUse<Dict>;
        /// What every host offers in the mine
        mine_functions: Value;
        /// `mine.get` fails where a host cannot answer
        mine_strict: bool;
        /// For this many seconds, the last value of a host that cannot answer stands in; 0 for never
        mine_max_age: Seconds = 604800;
        /// Which hosts may publish which functions
        peer: OnUse<Located<Dict>>;
        /// States and modules may push files to the controller
        file_recv: bool;
        /// The limit on one pushed file, in megabytes
        file_recv_max_size: OnUse<u64> = 100;
    }
}
