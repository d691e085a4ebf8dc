//! Commands, tests and calls.

mod cmd;
mod event;
mod module;
mod salt;
mod saltutil;
mod test;
mod waiting;

pub const MODULES: &[brine_wire::Module<crate::State>] = &[
    cmd::MODULE,
    event::MODULE,
    module::MODULE,
    salt::MODULE,
    saltutil::MODULE,
    test::MODULE,
    waiting::HTTP,
    waiting::LOOP,
];
