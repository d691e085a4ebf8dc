//! The functions that the controller answers, in a file or folder for each Salt module. Salt calls them wrappers.
//!
//! None is open to hosts unless it says `for_hosts`; see `scope::host_access`.

mod config;
mod cp;
mod defaults;
mod event;
mod grains;
mod log;
mod lookup;
mod r#match;
mod mine;
mod out;
mod pillar;
mod publish;
mod saltutil;
mod sdb;
mod slsutil;
mod state;
mod sys;
mod vault;
mod x509;
