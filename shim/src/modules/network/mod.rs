//! The network.

mod addresses;
mod interfaces;
mod reach;
