//! The Apache HTTP server: what it says of itself, its files of directives, and the links that Debian's `a2enmod` and
//! its kin switch.

mod directives;
mod functions;
mod states;
mod switches;
