//! Functions and states for trying out a connection or a tree.

mod functions;
mod states;
