//! The system's settings, its network and the software on it.

mod alternatives;
mod environ;
mod grains;
mod kmod;
mod locale;
mod mount;
mod pip;
mod postgres;
mod sysctl;
mod timezone;
mod virtualenv;

pub const MODULES: &[brine_wire::Module<crate::State>] = &[
    alternatives::MODULE,
    environ::MODULE,
    grains::MODULE,
    kmod::MODULE,
    locale::MODULE,
    mount::MODULE,
    mount::table::MODULE,
    pip::MODULE,
    postgres::cluster::MODULE,
    postgres::database::MODULE,
    postgres::extension::MODULE,
    postgres::group::MODULE,
    postgres::initdb::MODULE,
    postgres::language::MODULE,
    postgres::privileges::MODULE,
    postgres::schema::MODULE,
    postgres::tablespace::MODULE,
    postgres::user::MODULE,
    sysctl::MODULE,
    timezone::MODULE,
    virtualenv::MODULE,
];
