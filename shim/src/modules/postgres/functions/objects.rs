//! Queries, and the objects of a server. What changes one gives True, or fails with the server's message.

use std::path::PathBuf;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::Result;

use crate::modules::postgres::objects::{self, Database, Extension, Kind};
use crate::modules::postgres::{Login, Server};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "postgres": version, psql_query, db_list, db_exists, db_remove, tablespace_list,
    tablespace_exists, tablespace_remove, db_create, db_alter, owner_to, tablespace_create, schema_list, schema_get,
    schema_exists, schema_create, schema_remove, available_extensions, installed_extensions, is_available_extension,
    is_installed_extension, create_extension, drop_extension, datadir_exists);

fn execute(host: &Host, server: &Server, statements: Vec<String>) -> Result<bool> {
    server.execute(host, &statements)?;
    Ok(true)
}

/// The server's version.
#[function(reads_only)]
fn version(probe: &Probe, #[flatten] server: Server) -> Result<Option<Value>> {
    Ok(server.table(probe, "SHOW server_version")?.into_iter().next().map(|(version, _)| version))
}

/// Run a query, and list its rows as mappings of text. Only with `write` may it change anything.
#[function]
fn psql_query(
    host: &Host,
    query: String,
    #[flatten] server: Server,
    #[default(false)] write: bool,
) -> Result<Vec<Dict>> {
    if write { server.execute(host, &[query]) } else { server.query_read_only(host, &query) }
}

/// Describe each database.
#[function(reads_only)]
fn db_list(probe: &Probe, #[flatten] server: Server) -> Result<Dict> {
    Kind::Database.list(probe, &server)
}

/// Whether a database exists.
#[function(reads_only)]
fn db_exists(probe: &Probe, name: String, #[flatten] server: Server) -> Result<bool> {
    Ok(Kind::Database.find(probe, &server, &name)?.is_some())
}

/// Drop a database.
#[function]
fn db_remove(host: &Host, name: String, #[flatten] server: Server) -> Result<bool> {
    execute(host, &server, Kind::Database.dropping(&name, false))
}

/// Describe each tablespace.
#[function(reads_only)]
fn tablespace_list(probe: &Probe, #[flatten] server: Server) -> Result<Dict> {
    Kind::Tablespace.list(probe, &server)
}

/// Whether a tablespace exists.
#[function(reads_only)]
fn tablespace_exists(probe: &Probe, name: String, #[flatten] server: Server) -> Result<bool> {
    Ok(Kind::Tablespace.find(probe, &server, &name)?.is_some())
}

/// Drop a tablespace.
#[function]
fn tablespace_remove(host: &Host, name: String, #[flatten] server: Server) -> Result<bool> {
    execute(host, &server, Kind::Tablespace.dropping(&name, false))
}

/// Create a database.
#[function]
fn db_create(
    host: &Host,
    name: String,
    #[keyword]
    #[flatten]
    server: Server,
    #[flatten] database: Database,
) -> Result<bool> {
    execute(host, &server, database.creation(&name))
}

/// Change a database's owner or tablespace. `owner_recurse` hands over its contents too.
#[function]
fn db_alter(
    host: &Host,
    name: String,
    #[keyword]
    #[flatten]
    server: Server,
    tablespace: Option<String>,
    owner: Option<String>,
    #[default(false)] owner_recurse: bool,
) -> Result<bool> {
    if owner_recurse && let Some(owner) = &owner {
        owner_to(host, name.clone(), owner.clone(), server.clone())?;
    }
    execute(host, &server, objects::database_changes(&name, &owner, &tablespace))
}

/// Give a role the schemas, tables, sequences and functions of a database.
#[function]
fn owner_to(
    host: &Host,
    dbname: String,
    ownername: String,
    #[keyword]
    #[flatten]
    server: Server,
) -> Result<bool> {
    let inside = server.in_database(&dbname);
    execute(host, &inside, objects::handover(host, &inside, &ownername)?)
}

/// Create a tablespace.
#[function]
fn tablespace_create(
    host: &Host,
    name: String,
    location: String,
    options: Option<Dict>,
    owner: Option<String>,
    #[flatten] server: Server,
) -> Result<bool> {
    execute(host, &server, objects::tablespace_creation(&name, &location, &owner, &options.unwrap_or_default()))
}

/// Describe each schema of a database.
#[function(reads_only)]
fn schema_list(
    probe: &Probe,
    dbname: String,
    #[keyword]
    #[flatten]
    login: Login,
) -> Result<Dict> {
    Kind::Schema.list(probe, &Server::from(login).in_database(&dbname))
}

/// Describe a schema, or give None.
#[function(reads_only)]
fn schema_get(
    probe: &Probe,
    dbname: String,
    name: String,
    #[keyword]
    #[flatten]
    login: Login,
) -> Result<Option<Value>> {
    Ok(schema_list(probe, dbname, login)?.remove(&name))
}

/// Whether a schema exists.
#[function(reads_only)]
fn schema_exists(
    probe: &Probe,
    dbname: String,
    name: String,
    #[keyword]
    #[flatten]
    login: Login,
) -> Result<bool> {
    Ok(schema_get(probe, dbname, name, login)?.is_some())
}

/// Create a schema.
#[function]
fn schema_create(
    host: &Host,
    dbname: String,
    name: String,
    owner: Option<String>,
    #[keyword]
    #[flatten]
    login: Login,
) -> Result<bool> {
    execute(host, &Server::from(login).in_database(&dbname), objects::schema_creation(&name, &owner))
}

/// Drop an empty schema.
#[function]
fn schema_remove(
    host: &Host,
    dbname: String,
    name: String,
    #[keyword]
    #[flatten]
    login: Login,
) -> Result<bool> {
    execute(host, &Server::from(login).in_database(&dbname), Kind::Schema.dropping(&name, false))
}

/// Describe each extension that could be installed.
#[function(reads_only)]
fn available_extensions(probe: &Probe, #[flatten] server: Server) -> Result<Dict> {
    server.table(probe, "SELECT name AS key, * FROM pg_available_extensions")
}

/// Describe each installed extension.
#[function(reads_only)]
fn installed_extensions(probe: &Probe, #[flatten] server: Server) -> Result<Dict> {
    Kind::Extension.list(probe, &server)
}

/// Whether an extension could be installed.
#[function(reads_only)]
fn is_available_extension(probe: &Probe, name: String, #[flatten] server: Server) -> Result<bool> {
    Ok(available_extensions(probe, server)?.contains_key(name.as_str()))
}

/// Whether an extension is installed.
#[function(reads_only)]
fn is_installed_extension(probe: &Probe, name: String, #[flatten] server: Server) -> Result<bool> {
    Ok(Kind::Extension.find(probe, &server, &name)?.is_some())
}

/// Install an extension, or move and upgrade it.
#[function(ignores(if_not_exists), lacks(from_version))]
fn create_extension(
    host: &Host,
    name: String,
    #[keyword]
    #[flatten]
    extension: Extension,
    #[flatten] server: Server,
) -> Result<bool> {
    execute(host, &server, extension.statements(&name, Kind::Extension.find(host, &server, &name)?.as_ref()))
}

/// Drop an extension, and what depends on it unless `restrict` is set or `cascade` is False.
#[function(ignores(if_exists))]
fn drop_extension(
    host: &Host,
    name: String,
    #[keyword]
    #[default(false)]
    restrict: bool,
    cascade: Option<bool>,
    #[flatten] server: Server,
) -> Result<bool> {
    match Kind::Extension.find(host, &server, &name)? {
        Some(_) => execute(host, &server, Kind::Extension.dropping(&name, !restrict && cascade != Some(false))),
        None => Ok(true),
    }
}

/// Whether a folder holds a cluster's data.
#[function(reads_only)]
fn datadir_exists(_probe: &Probe, name: PathBuf) -> Result<bool> {
    Ok(name.join("PG_VERSION").is_file())
}
