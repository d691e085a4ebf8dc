//! Users. What they share with groups is in `host::logins`.

mod functions;
mod states;
