//! The answers that Debian's packages ask for when they are installed.

mod functions;
mod states;
