//! Every flag, once: this table gives the parser, the help, the man page, the completions and the reference.

pub struct Flag {
    /// `--long`, then its aliases and `-s`.
    pub names: &'static [&'static str],
    /// The setting that it makes, which is also its name in a Saltfile.
    pub key: &'static str,
    pub takes: Takes,
    pub help: &'static str,
}

#[derive(Clone, Copy)]
pub enum Takes {
    /// Nothing, and sets its key to this, read as a command-line word.
    Nothing(&'static str),
    Text(&'static str),
    /// A word that is typed as a function's argument is.
    Typed(&'static str),
    /// Text, any number of times.
    Many(&'static str),
}

pub struct Group {
    pub title: &'static str,
    pub flags: &'static [Flag],
}

use Takes::{Many, Nothing, Text, Typed};

const ON: Takes = Nothing("true");

const fn flag(names: &'static [&'static str], key: &'static str, takes: Takes, help: &'static str) -> Flag {
    Flag { names, key, takes, help }
}

#[rustfmt::skip]
pub const PROJECT: Group = Group { title: "Project", flags: &[
    flag(&["--saltfile"], "saltfile", Text("FILE"), "The Saltfile, in place of ./Saltfile or ~/.salt/Saltfile"),
    flag(&["--config-dir", "-c"], "config_dir", Text("DIR"), "The folder of the master config [default: /etc/salt]"),
    flag(&["--roster"], "roster", Text("KIND"), "flat, dir, sshconfig, sshknownhosts, ansible or scan [default: flat]"),
    flag(&["--roster-file"], "roster_file", Text("FILE"), "The roster [default: roster, in the config folder]"),
    flag(&["--no-parse"], "no_parse", Text("NAMES"), "Keep these key=value arguments as text; separate names by commas"),
    flag(&["--max-procs"], "ssh_max_procs", Text("N"), "How many hosts run at a time [default: 25]"),
    flag(&["--jid"], "jid", Text("JID"), "A job id, which templates see as opts['jid']; brine keeps no job cache"),
]};

#[rustfmt::skip]
pub const TARGETS: Group = Group { title: "Targets", flags: &[
    flag(&["--hosts", "-H"], "list_hosts", ON, "List the roster's hosts, and connect to none"),
    flag(&["--list", "-L"], "selected_target_option", Nothing("list"), "The target is a list of ids"),
    flag(&["--pcre", "-E"], "selected_target_option", Nothing("pcre"), "The target is a regular expression"),
    flag(&["--nodegroup", "-N"], "selected_target_option", Nothing("nodegroup"), "The target is a nodegroup, or a group of an Ansible inventory"),
    flag(&["--grain", "-G"], "selected_target_option", Nothing("grain"), "The target is grain:glob; a host is asked unless its roster grains decide"),
    flag(&["--grain-pcre", "-P"], "selected_target_option", Nothing("grain_pcre"), "The target is grain:regex"),
    flag(&["--pillar", "-I"], "selected_target_option", Nothing("pillar"), "The target is key:glob in pillar"),
    flag(&["--compound", "-C"], "selected_target_option", Nothing("compound"), "The target is a compound expression"),
    flag(&["--range", "-R"], "selected_target_option", Nothing("range"), "Refused: brine has no range matcher"),
    flag(&["--delimiter"], "delimiter", Text("TEXT"), "What separates the keys of a grain or pillar target [default: :]"),
    flag(&["--subset"], "subset", Text("N"), "Only N of the targeted hosts, picked at random"),
    flag(&["--rerun"], "rerun", Text("WHICH"), "Only the hosts that were `failed` or `unreachable` in the last run"),
    flag(&["--update-roster"], "ssh_update_roster", ON, "Add a user@host target to the flat roster"),
    flag(&["--scan-ports"], "ssh_scan_ports", Text("PORTS"), "The ports that the scan roster tries [default: 22]"),
    flag(&["--scan-timeout"], "ssh_scan_timeout", Text("SECONDS"), "How long the scan roster waits for each [default: 1]"),
]};

#[rustfmt::skip]
pub const RUNNING: Group = Group { title: "Running", flags: &[
    flag(&["--raw-shell", "--raw", "-r"], "raw_shell", ON, "Run the words after the target as a shell command, with no shim; put brine's flags before it"),
    flag(&["--batch-size", "--batch", "-b"], "batch", Text("N|N%"), "Run in batches of this many hosts, one batch after another"),
    flag(&["--batch-wait"], "batch_wait", Text("SECONDS"), "Wait this long between batches"),
    flag(&["--max-failures"], "max_failures", Text("N|N%"), "Start no further host once more than this many have failed"),
    flag(&["--failhard"], "max_failures", Nothing("0"), "The same as --max-failures 0"),
    flag(&["--confirm"], "confirm", ON, "Show what a state run would change, and ask before making it"),
    flag(&["--python3-bin"], "python3_bin", Text("FILE"), "The hosts' Python, for custom modules, states and grains [default: python3]"),
    flag(&["--python-timeout"], "python_timeout", Text("SECONDS"), "The limit on one call of custom Python; 0 for none [default: 3600]"),
]};

#[rustfmt::skip]
pub const CONNECTING: Group = Group { title: "Connecting", flags: &[
    flag(&["--user"], "ssh_user", Text("USER"), "The user, where the roster names none [default: the ssh config's, or root]"),
    flag(&["--passwd"], "ssh_passwd", Text("PASSWORD"), "The password; other users of this machine can see it, so prefer --askpass"),
    flag(&["--askpass"], "ssh_askpass", ON, "Ask for the password on the terminal"),
    flag(&["--priv"], "ssh_priv", Text("FILE"), "The private key"),
    flag(&["--priv-passwd"], "ssh_priv_passwd", Text("PASSPHRASE"), "Its passphrase; without this, brine asks once"),
    flag(&["--identities-only"], "ssh_identities_only", ON, "Use only the agent's keys that a key file names"),
    flag(&["--key-deploy"], "ssh_key_deploy", ON, "After logging in by password, install the public key"),
    flag(&["--sudo"], "ssh_sudo", ON, "Run through sudo"),
    flag(&["--ignore-host-keys", "-i"], "ignore_host_keys", ON, "Accept and record unknown host keys; a changed key still stops the host"),
    flag(&["--no-host-keys"], "no_host_keys", ON, "Check no host key"),
    flag(&["--ssh-option"], "ssh_options", Many("OPTION"), "An option as for ssh -o; may be repeated"),
    flag(&["--remote-port-forwards"], "ssh_remote_port_forwards", Text("LIST"), "Forwardings as for ssh -R, separated by commas"),
    flag(&["--timeout"], "ssh_timeout", Text("SECONDS"), "The limit on each stage of getting in [default: 60]"),
    flag(&["--keepalive-interval"], "ssh_keepalive_interval", Text("SECONDS"), "How often a silent host is probed [default: 60]"),
    flag(&["--keepalive-count-max"], "ssh_keepalive_count_max", Text("N"), "How many probes it may miss [default: 3]"),
    flag(&["--disable-keepalive"], "ssh_keepalive", Nothing("false"), "Send no probes"),
    flag(&["--pre-flight"], "ssh_run_pre_flight", ON, "Run the roster's ssh_pre_flight script even where the shim is cached"),
    flag(&["--wipe", "-w"], "ssh_wipe", ON, "Remove the shim and cached files from each host afterwards; backups stay"),
    flag(&["--rand-thin-dir", "-W"], "rand_thin_dir", ON, "The same as --wipe"),
]};

#[rustfmt::skip]
pub const OUTPUT: Group = Group { title: "Output", flags: &[
    flag(&["--out", "--output"], "output", Text("FORMAT"), "highstate, nested, grouped, json, yaml, txt, raw, pprint or quiet"),
    flag(&["--static", "-s"], "static", ON, "Print all results as one document, at the end"),
    flag(&["--out-indent", "--output-indent"], "output_indent", Text("N"), "The indent of json, yaml and pprint; negative for one line"),
    flag(&["--out-file", "--output-file"], "output_file", Text("FILE"), "Write the results to a file"),
    flag(&["--out-file-append", "--output-file-append"], "output_file_append", ON, "Add to that file"),
    flag(&["--state-output", "--state_output"], "state_output", Text("MODE"), "full, terse, mixed, changes or filter; add _id to show IDs for names"),
    flag(&["--state-verbose", "--state_verbose"], "state_verbose", Typed("BOOL"), "False leaves out the states that had nothing to do"),
    flag(&["--no-color", "--no-colour"], "no_color", ON, "No colour, even on a terminal"),
    flag(&["--force-color", "--force-colour"], "force_color", ON, "Colour, even on a pipe"),
    flag(&["--log-level", "-l"], "log_level", Text("LEVEL"), "debug, info, warning, error, quiet, or another of Salt's names [default: warning]"),
    flag(&["--verbose", "-v"], "log_level", Nothing("info"), "The same as --log-level info"),
    flag(&["--log-file"], "ssh_log_file", Text("FILE"), "Also write the log to a file"),
    flag(&["--log-file-level"], "log_level_logfile", Text("LEVEL"), "That file's level"),
]};

#[rustfmt::skip]
pub const MANUAL: Group = Group { title: "About brine", flags: &[
    flag(&["--version"], "print", Nothing("version"), "Print the version"),
    flag(&["--versions-report", "-V"], "print", Nothing("versions"), "Print the version, and the CPUs that this build has a shim for"),
    flag(&["--completions"], "print", Text("SHELL"), "Print completions for bash, zsh, fish, elvish or powershell"),
    flag(&["--man"], "print", Nothing("man"), "Print the man page"),
    flag(&["--reference"], "print", Nothing("reference"), "Print every flag, function and state, in Markdown"),
]};

#[rustfmt::skip]
pub const WITHOUT_EFFECT: Group = Group { title: "Accepted without effect", flags: &[
    flag(&["--refresh", "--refresh-cache"], "refresh_cache", ON, "Nothing is cached between runs"),
    flag(&["--extra-filerefs"], "extra_filerefs", Text("LIST"), "Every file of the roots is within reach"),
    flag(&["--regen-thin", "--thin", "-t"], "regen_thin", ON, "There is no Python bundle"),
    flag(&["--relenv"], "relenv", ON, "There is no Python bundle"),
    flag(&["--min-extra-modules"], "min_extra_mods", Text("LIST"), "There is no Python bundle"),
    flag(&["--thin-extra-modules"], "thin_extra_mods", Text("LIST"), "There is no Python bundle"),
    flag(&["--thin-exclude-saltexts"], "thin_exclude_saltexts", ON, "There is no Python bundle"),
    flag(&["--python2-bin"], "python2_bin", Text("FILE"), "There is no Python bundle"),
    flag(&["--hard-crash"], "hard_crash", ON, "There is no Python traceback to show"),
]};
