//! The `grains` states, and the functions that write `/etc/salt/grains`.
//!
//! The facts themselves come from `crate::grains`.

mod functions;
mod states;
