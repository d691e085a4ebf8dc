//! The system's settings, its network and the software on it.

mod alternatives;
mod environ;
mod grains;
mod kmod;
mod locale;
mod mount;
pub mod pip;
mod postgres;
mod sysctl;
mod timezone;
mod virtualenv;

pub const MODULES: &[brine_wire::Module<crate::Function>] = &[
    alternatives::MODULE,
    environ::MODULE,
    grains::MODULE,
    kmod::MODULE,
    locale::MODULE,
    mount::MODULE,
    pip::MODULE,
    postgres::objects::MODULE,
    postgres::roles::MODULE,
    sysctl::MODULE,
    timezone::MODULE,
    virtualenv::MODULE,
];
