//! Packages, services and accounts.

pub mod debconf;
mod dig;
mod disk;
mod group;
mod network;
pub mod pkg;
mod power;
mod ps;
mod service;
mod shadow;
mod status;
mod temp;
mod user;

pub const MODULES: &[brine_wire::Module<crate::Function>] = &[
    debconf::MODULE,
    dig::MODULE,
    disk::MODULE,
    group::MODULE,
    network::addresses::MODULE,
    network::interfaces::MODULE,
    network::reach::MODULE,
    pkg::change::MODULE,
    pkg::holds::MODULE,
    pkg::query::MODULE,
    pkg::repos::MODULE,
    power::MODULE,
    ps::MODULE,
    service::MODULE,
    shadow::MODULE,
    status::MODULE,
    temp::MODULE,
    user::MODULE,
];
