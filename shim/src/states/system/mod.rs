//! Packages, services and accounts.

mod debconf;
mod group;
mod pkg;
mod pkgrepo;
mod service;
mod user;

pub const MODULES: &[brine_wire::Module<crate::State>] = &[
    debconf::MODULE,
    group::MODULE,
    pkg::holds::MODULE,
    pkg::installed::MODULE,
    pkg::latest::MODULE,
    pkg::removed::MODULE,
    pkgrepo::MODULE,
    service::MODULE,
    user::MODULE,
];
