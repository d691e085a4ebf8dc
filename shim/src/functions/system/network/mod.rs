//! The network.

pub mod addresses;
pub mod interfaces;
pub mod reach;
