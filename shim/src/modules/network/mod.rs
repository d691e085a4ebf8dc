//! The `network` functions: what the kernel knows of the host's interfaces, and what `ping`, `ip` and `ss` tell.

mod addresses;
mod interfaces;
mod reach;
