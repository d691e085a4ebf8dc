//! The `ssh_auth` and `ssh_known_hosts` states.

mod ssh_auth;
mod ssh_known_hosts;
