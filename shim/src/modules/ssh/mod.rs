//! The `ssh` functions, and the states `ssh_auth` and `ssh_known_hosts`: `authorized_keys` and `known_hosts` files.

mod authorized_keys;
mod functions;
mod known_hosts;
mod states;
