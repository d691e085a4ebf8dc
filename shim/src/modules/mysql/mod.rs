//! The `mysql` functions, and the states `mysql_user`, `mysql_database`, `mysql_grants` and `mysql_query`, through the
//! host's own `mariadb` or `mysql`.
//!
//! Statements travel on its input and a password in a private file, never as arguments.

mod accounts;
mod client;
mod databases;
mod functions;
mod grants;
mod output;
mod secret;
mod states;

use brine_data::Dict;

/// A name, quoted for SQL.
fn identifier(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// Text, quoted for SQL. brine's own statements run in an empty `sql_mode`, where a backslash escapes.
fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''").replace('\0', "\\0").replace('\r', "\\r"))
}

/// A column of a row; empty where it is NULL.
fn column<'a>(row: &'a Dict, name: &str) -> &'a str {
    row.get_str(name).unwrap_or_default()
}
