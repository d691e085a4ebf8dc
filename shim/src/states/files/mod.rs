//! Files, archives and checkouts.

mod acl;
mod alias;
mod archive;
mod cron;
mod file;
mod git;
mod host;
mod ini;
mod plans;
mod ssh_auth;
mod ssh_known_hosts;

pub const MODULES: &[brine_wire::Module<crate::State>] = &[
    acl::MODULE,
    alias::MODULE,
    archive::MODULE,
    cron::MODULE,
    file::accumulated::MODULE,
    file::additions::MODULE,
    file::cached::MODULE,
    file::directory::MODULE,
    file::edits::MODULE,
    file::links::MODULE,
    file::managed::MODULE,
    file::moves::MODULE,
    file::patch::MODULE,
    file::presence::MODULE,
    file::pruned::MODULE,
    file::recurse::MODULE,
    file::serialize::MODULE,
    file::tidied::MODULE,
    git::config::MODULE,
    git::latest::MODULE,
    git::repository::MODULE,
    host::MODULE,
    ini::MODULE,
    ssh_auth::MODULE,
    ssh_known_hosts::MODULE,
];
