//! Authorized keys and known hosts.

mod authorized_keys;
mod functions;
mod known_hosts;
mod states;
