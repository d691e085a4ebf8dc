//! Groups. What they share with users is in `host::logins`.

mod functions;
mod states;
