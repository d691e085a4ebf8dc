//! The grains that an administrator stores. The facts themselves come from `crate::grains`.

mod functions;
mod states;
