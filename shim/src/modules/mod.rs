//! Salt's modules, each in a file or folder of its own name.
//!
//! A folder holds `states` and `functions`, and beside them what they know of the host's tools and files. Each file
//! registers its own definitions with `module!`, so a line below is all that a new module needs.

mod acl;
mod aliases;
mod alternatives;
mod apache;
mod archive;
mod cmd;
mod cp;
mod cron;
mod debconf;
mod dig;
mod disk;
mod docker;
mod environ;
mod event;
mod file;
mod firewall;
mod git;
mod grains;
mod group;
mod hashutil;
mod hosts;
mod http;
mod ini;
mod kmod;
mod locale;
mod r#loop;
mod lvm;
mod module;
mod mount;
mod mysql;
mod network;
mod pip;
mod pkg;
mod pkgrepo;
mod postgres;
mod ps;
mod random;
mod salt;
mod saltutil;
mod service;
mod shadow;
mod ssh;
mod state;
mod status;
mod sysctl;
mod system;
mod temp;
mod test;
mod timezone;
mod user;
mod virtualenv;
mod webutil;
mod x509;
