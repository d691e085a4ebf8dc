//! The `debconf` states and functions: the answers that Debian's packages ask for when they are installed.
//!
//! They are read from `/var/cache/debconf`, and set with `debconf-set-selections`.

mod answers;
mod functions;
mod states;
