//! Commands, tests and calls.

mod cmd;
mod test;

pub const MODULES: &[brine_wire::Module<crate::Function>] = &[cmd::MODULE, test::MODULE];
