//! The `postgres` functions.
//!
//! `runas` is the account that runs psql, `postgres` by default; `user` and the like make the connection.

mod objects;
mod roles;
