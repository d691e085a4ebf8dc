//! Databases, schemas, extensions, languages and tablespaces: how each is listed, made and dropped.

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::Result;

use super::{Server, column, identifier, literal, refuse_nul};
use crate::Probe;
use crate::modules::pkg::version;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Database,
    Schema,
    Extension,
    Language,
    Tablespace,
    Role,
}

impl Kind {
    /// Each by name, with the columns that Salt gives it.
    pub fn list(self, probe: &Probe, server: &Server) -> Result<Dict> {
        let sql = match self {
            Self::Database => {
                r#"SELECT datname, pg_get_userbyid(datdba) AS "Owner", pg_encoding_to_char(encoding) AS "Encoding",
                datcollate AS "Collate", datctype AS "Ctype", datacl AS "Access privileges", spcname AS "Tablespace"
                FROM pg_database JOIN pg_tablespace t ON t.oid = dattablespace"#
            }
            Self::Schema => "SELECT nspname, pg_get_userbyid(nspowner) AS owner, nspacl AS acl FROM pg_namespace",
            Self::Extension => {
                "SELECT extname AS key, e.*, nspname AS schema_name FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace"
            }
            Self::Language => "SELECT lanname FROM pg_language",
            Self::Tablespace => {
                r#"SELECT spcname, pg_get_userbyid(spcowner) AS "Owner", spcacl AS "ACL", spcoptions AS "Opts",
                pg_tablespace_location(oid) AS "Location" FROM pg_tablespace"#
            }
            Self::Role => "SELECT rolname FROM pg_roles",
        };
        server.table(probe, sql)
    }

    pub fn find(self, probe: &Probe, server: &Server, name: &str) -> Result<Option<Value>> {
        refuse_nul(name)?;
        Ok(self.list(probe, server)?.remove(name))
    }

    /// The statements that drop one.
    pub fn dropping(self, name: &str, cascade: bool) -> Vec<String> {
        let keyword = match self {
            Self::Database => "DATABASE",
            Self::Schema => "SCHEMA",
            Self::Extension => "EXTENSION",
            Self::Language => "LANGUAGE",
            Self::Tablespace => "TABLESPACE",
            Self::Role => "ROLE",
        };
        let mut statements = Vec::new();
        if self == Self::Database {
            // A database cannot be dropped while anyone is connected to it.
            let sessions = format!("datname = {} AND pid <> pg_backend_pid()", literal(name));
            statements.push(format!("REVOKE CONNECT ON DATABASE {} FROM PUBLIC", identifier(name)));
            statements.push(format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {sessions}"));
        }
        statements.push(format!("DROP {keyword} {}{}", identifier(name), if cascade { " CASCADE" } else { "" }));
        statements
    }
}

/// ` KEYWORD value`, or nothing.
fn clause(keyword: &str, value: &Option<String>, quote: fn(&str) -> String) -> String {
    match value.as_deref() {
        None | Some("") => String::new(),
        Some(value) => format!(" {keyword} {}", quote(value)),
    }
}

/// An `ALTER` for each clause that is not empty.
fn alterations(object: &str, clauses: &[String]) -> Vec<String> {
    clauses.iter().filter(|clause| !clause.is_empty()).map(|clause| format!("ALTER {object}{clause}")).collect()
}

#[derive(Params)]
pub struct Database {
    pub tablespace: Option<String>,
    pub encoding: Option<String>,
    pub lc_collate: Option<String>,
    pub lc_ctype: Option<String>,
    pub owner: Option<String>,
    template: Option<String>,
}

impl Database {
    pub fn creation(&self, name: &str) -> Vec<String> {
        let clauses = [
            clause("OWNER", &self.owner, identifier),
            clause("TEMPLATE", &self.template, identifier),
            clause("TABLESPACE", &self.tablespace, identifier),
            clause("ENCODING", &self.encoding, literal),
            clause("LC_COLLATE", &self.lc_collate, literal),
            clause("LC_CTYPE", &self.lc_ctype, literal),
        ];
        vec![format!("CREATE DATABASE {}{}", identifier(name), clauses.concat())]
    }
}

pub fn database_changes(name: &str, owner: &Option<String>, tablespace: &Option<String>) -> Vec<String> {
    let clauses = [clause("OWNER TO", owner, identifier), clause("SET TABLESPACE", tablespace, identifier)];
    alterations(&format!("DATABASE {}", identifier(name)), &clauses)
}

/// Gives `owner` the schemas, tables, sequences and functions of the current database that no extension made.
pub fn handover(probe: &Probe, server: &Server, owner: &str) -> Result<Vec<String>> {
    let sql = "WITH own AS (SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
        tied AS (SELECT objid FROM pg_depend WHERE deptype = 'e' OR (deptype IN ('a', 'i') AND objid IN
            (SELECT oid FROM pg_class WHERE relkind = 'S')))
        SELECT 'SCHEMA ' || quote_ident(nspname) AS object FROM own
        UNION ALL SELECT 'TABLE ' || oid::regclass FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'f')
            AND relnamespace IN (SELECT oid FROM own) AND oid NOT IN (SELECT objid FROM tied)
        UNION ALL SELECT 'ROUTINE ' || oid::regprocedure FROM pg_proc
            WHERE pronamespace IN (SELECT oid FROM own) AND oid NOT IN (SELECT objid FROM tied)";
    let objects = server.table(probe, sql)?;
    Ok(objects.keys().map(|object| format!("ALTER {object} OWNER TO {}", identifier(owner))).collect())
}

pub fn schema_creation(name: &str, owner: &Option<String>) -> Vec<String> {
    vec![format!("CREATE SCHEMA {}{}", identifier(name), clause("AUTHORIZATION", owner, identifier))]
}

pub fn language_creation(name: &str) -> Vec<String> {
    vec![format!("CREATE LANGUAGE {}", identifier(name))]
}

pub fn tablespace_creation(name: &str, location: &str, owner: &Option<String>, options: &Dict) -> Vec<String> {
    let create = format!(
        "CREATE TABLESPACE {}{} LOCATION {}",
        identifier(name),
        clause("OWNER", owner, identifier),
        literal(location)
    );
    std::iter::once(create).chain(options.iter().map(|(key, value)| tablespace_option(name, key, value))).collect()
}

pub fn tablespace_option(name: &str, key: &Value, value: &Value) -> String {
    format!(
        "ALTER TABLESPACE {} SET ({} = {})",
        identifier(name),
        identifier(&key.to_string()),
        literal(&value.to_string())
    )
}

#[derive(Params)]
pub struct Extension {
    schema: Option<String>,
    ext_version: Option<String>,
}

impl Extension {
    /// What installs the extension, or moves and upgrades the `installed` one.
    pub fn statements(&self, name: &str, installed: Option<&Value>) -> Vec<String> {
        let name = identifier(name);
        let Some(installed) = installed else {
            let schema = clause("SCHEMA", &self.schema, identifier);
            let version = clause("VERSION", &self.ext_version, literal);
            return vec![format!("CREATE EXTENSION {name}{schema}{version}")];
        };

        let moves =
            |schema: &String| column(installed, "extrelocatable") == "t" && column(installed, "schema_name") != schema;
        let is_newer = |wanted: &String| version::debian(wanted, column(installed, "extversion")).is_gt();
        let clauses = [
            clause("SET SCHEMA", &self.schema.clone().filter(moves), identifier),
            clause("UPDATE TO", &self.ext_version.clone().filter(is_newer), literal),
        ];
        alterations(&format!("EXTENSION {name}"), &clauses)
    }
}
