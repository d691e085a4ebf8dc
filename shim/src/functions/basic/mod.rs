//! Commands, tests and calls.

mod cmd;
mod state;
mod test;

pub const MODULES: &[brine_wire::Module<crate::Function>] = &[cmd::MODULE, state::MODULE, test::MODULE];
