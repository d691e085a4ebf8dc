//! The `system` state and functions: the host's power, its clock and its name.

mod functions;
mod required;
mod states;
