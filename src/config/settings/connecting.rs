//! How brine gets onto a host.

use std::path::PathBuf;

use crate::config::OnUse;
use crate::config::schema::{many, on, sets, settings, text};
use crate::config::values::{BecomeMethod, Seconds, Transport};

settings! {
    /// Most of these count only for a host whose roster entry is silent, and where they are unset the ssh config
    /// decides. So they are optional, and a fault in one fails only the hosts that need it.
    Connecting, "Connecting" {
        /// The user, where the roster names none [default: the ssh config's, or root]
        ssh_user: OnUse<Option<String>> => [text(&["--user"], "USER")];
        /// The password; other users of this machine can see it, so prefer --askpass
        ssh_passwd: OnUse<Option<String>> => [text(&["--passwd"], "PASSWORD")];
        /// Ask for the password on the terminal
        ssh_askpass: bool => [on(&["--askpass"])];
        /// The private key
        ssh_priv: OnUse<Option<String>> => [text(&["--priv"], "FILE")];
        /// Its passphrase; without this, brine asks once
        ssh_priv_passwd: OnUse<Option<String>> => [text(&["--priv-passwd"], "PASSPHRASE")];
        /// Use only the agent's keys that a key file names
        ssh_identities_only: OnUse<Option<bool>> => [on(&["--identities-only"])];
        /// After logging in by password, install the public key
        ssh_key_deploy: bool => [on(&["--key-deploy"])];
        /// Run through sudo
        ssh_sudo: OnUse<Option<bool>> => [on(&["--sudo"])];
        /// Become root, or the roster's sudo_user, by sudo, sudo-python, doas or su
        ssh_become_method: OnUse<Option<BecomeMethod>> => [text(&["--become-method"], "METHOD")];
        /// Give sudo a terminal, for a sudoers with requiretty
        ssh_tty: OnUse<Option<bool>> => [on(&["--tty"])];
        /// The SSH client: builtin, openssh for the system's ssh, or auto for that where a host needs it [default: auto]
        ssh_transport: OnUse<Option<Transport>> => [text(&["--transport"], "CLIENT")];
        /// Accept and record unknown host keys; a changed key still stops the host
        ignore_host_keys: bool => [on(&["--ignore-host-keys", "-i"])];
        /// Check no host key
        no_host_keys: bool => [on(&["--no-host-keys"])];
        /// An option as for ssh -o; may be repeated
        ssh_options: OnUse<Option<Vec<String>>> => [many(&["--ssh-option"], "OPTION")];
        /// Forwardings as for ssh -R, separated by commas
        ssh_remote_port_forwards: OnUse<Option<Vec<String>>> => [text(&["--remote-port-forwards"], "LIST")];
        /// The limit on each stage of getting in [default: 60]
        ssh_timeout: OnUse<Option<Seconds>> => [text(&["--timeout"], "SECONDS")];
        /// How often a silent host is probed [default: 60]
        ssh_keepalive_interval: OnUse<Option<Seconds>> => [text(&["--keepalive-interval"], "SECONDS")];
        /// How many probes it may miss [default: 3]
        ssh_keepalive_count_max: OnUse<Option<usize>> => [text(&["--keepalive-count-max"], "N")];
        /// Whether a silent host is probed
        ssh_keepalive: OnUse<Option<bool>> => [sets(&["--disable-keepalive"], "false", "Send no probes")];
        /// Run the roster's ssh_pre_flight script even where the shim is cached
        ssh_run_pre_flight: bool => [on(&["--pre-flight"])];
        /// Remove the shim, cached files and the journal from each host afterwards; backups stay
        ssh_wipe: OnUse<Option<bool>> => [on(&["--wipe", "-w"])];
        /// The same as --wipe
        rand_thin_dir: bool => [on(&["--rand-thin-dir", "-W"])];
        /// The port, where the roster names none [default: the ssh config's, or 22]
        ssh_port: OnUse<Option<u16>>;
        /// The user that sudo becomes [default: root]
        ssh_sudo_user: OnUse<Option<String>>;
        /// A script that runs on a host before the shim is put there
        ssh_pre_flight: OnUse<Option<String>>;
        /// The shim's folder on the hosts
        thin_dir: OnUse<Option<String>>;
        /// The file of host keys, in place of the ssh config's
        known_hosts_file: OnUse<Option<PathBuf>>;
    }
}
