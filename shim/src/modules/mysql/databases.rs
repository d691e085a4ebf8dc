//! Databases and their character sets.

use brine_data::Dict;
use brine_wire::{Result, fail};

use super::client::Server;
use super::{identifier, literal};
use crate::Probe;
use crate::host::values::given;

const OF_THE_SERVER: [&str; 3] = ["mysql", "information_schema", "performance_schema"];

/// Its `character_set` and `collate`.
pub fn find(probe: &Probe, server: &Server, name: &str) -> Result<Option<Dict>> {
    // The column may compare without regard to case, where the server's names do not.
    let sql = format!(
        "SELECT DEFAULT_CHARACTER_SET_NAME AS character_set, DEFAULT_COLLATION_NAME AS `collate` \
         FROM information_schema.SCHEMATA WHERE IF(@@lower_case_table_names, LOWER(SCHEMA_NAME) = LOWER({0}), \
         HEX(SCHEMA_NAME) = HEX({0}))",
        literal(name)
    );
    Ok(server.rows(probe, &sql)?.pop())
}

/// `verb` is CREATE or ALTER.
pub fn statement(verb: &str, name: &str, character_set: Option<String>, collate: Option<String>) -> String {
    let clause = |words, value| given(value).map(|value| format!(" {words} {}", literal(&value))).unwrap_or_default();
    let clauses = clause("CHARACTER SET", character_set) + &clause("COLLATE", collate);
    format!("{verb} DATABASE {}{clauses}", identifier(name))
}

pub fn dropping(name: &str) -> Result<String> {
    if OF_THE_SERVER.contains(&name.to_lowercase().as_str()) {
        fail!("the database {name} is the server's own, and is never removed");
    }
    Ok(format!("DROP DATABASE {}", identifier(name)))
}

/// `utf8` is another name of `utf8mb3`, also at the start of a collation.
pub fn is_same_encoding(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace("utf8mb3", "utf8");
    plain(one) == plain(other)
}
