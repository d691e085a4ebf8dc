//! The `mysql.*` functions. One that the server refuses fails with the server's message.

use std::time::Instant;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Consent, Result, fail};

use super::accounts::{Account, Login, is_account};
use super::client::{Server, is_denied};
use super::grants::{self, Grant, Tls};
use super::output::Answer;
use super::{column, databases, identifier, literal};
use crate::registry::module;
use crate::source::{self, Verification};
use crate::{Host, Probe};

module!(Function "mysql": query, file_query, version, status, showvariables, showglobal, processlist,
    get_master_status, get_slave_status, slave_lag, db_list, db_get, db_exists, db_tables, db_create, alter_db,
    db_remove, db_check, db_repair, db_optimize, user_list, user_exists, user_info, user_create, user_chpass,
    user_remove, verify_login, user_grants, grant_exists, grant_add, grant_revoke, plugins_list, plugin_status,
    plugin_add, plugin_remove);

/// The client gives everything as text. These columns stay so even where they hold only digits.
const NAMES: [&str; 8] = ["User", "Host", "db", "Info", "Master_User", "Password", "authentication_string", "Table"];

fn with_numbers(mut row: Dict) -> Dict {
    for (name, value) in row.iter_mut() {
        if let Some(number) = value.as_str().and_then(|text| text.parse::<i128>().ok())
            && !NAMES.iter().any(|text| name == *text)
        {
            *value = number.into();
        }
    }
    row
}

/// Runs the user's statements, and adds the time that they took to what `shape` makes of the answer.
pub fn timed(run: &dyn Fn() -> Result<Answer>, shape: &dyn Fn(&Answer) -> Dict) -> Result<Dict> {
    let start = Instant::now();
    let answer = run()?;
    let seconds = start.elapsed().as_secs_f64();
    let human = if seconds < 0.2 { format!("{:.1}ms", seconds * 1000.0) } else { format!("{seconds:.2}s") };
    let mut result = dict! { "query time" => dict! { "human" => human, "raw" => format!("{seconds:.5}") } };
    result.extend(shape(&answer));
    Ok(result)
}

/// Every statement may be one of several, so only that flag is known.
pub fn check_flags(client_flags: &[String]) -> Result<()> {
    match client_flags.iter().find(|flag| !matches!(flag.as_str(), "multi_statements" | "multi_results")) {
        Some(flag) => fail!("brine does not support the client flag '{flag}'"),
        None => Ok(()),
    }
}

/// Run SQL. Give its `columns` and `results`, as text, or else the `rows affected`.
#[function]
fn query(
    host: &Host,
    database: String,
    query: String,
    #[keyword] client_flags: Vec<String>,
    #[flatten] server: Server,
) -> Result<Dict> {
    check_flags(&client_flags)?;
    timed(&|| server.with("db", &database).run_query(host, &query), &|answer| answer.of_query(false))
}

/// Run the SQL of a file or a URL, up to the first statement that fails.
#[function]
fn file_query(host: &Host, database: String, file_name: String, #[flatten] server: Server) -> Result<Dict> {
    let sql = source::fetch(host, &file_name, None, &Verification::NONE)?.read(host.controller())?;
    timed(&|| server.with("db", &database).run_script(host, &sql), &Answer::of_file)
}

/// Return the server's version.
#[function(reads_only)]
fn version(probe: &Probe, #[flatten] server: Server) -> Result<String> {
    Ok(server.list(probe, "SELECT VERSION()")?.concat())
}

/// Return the server's counters by name.
#[function(reads_only)]
fn status(probe: &Probe, #[flatten] server: Server) -> Result<Dict> {
    let rows = server.rows(probe, "SHOW STATUS")?;
    Ok(rows.iter().map(|row| (column(row, "Variable_name"), column(row, "Value"))).collect())
}

/// List the variables of a session.
#[function(reads_only)]
fn showvariables(probe: &Probe, #[flatten] server: Server) -> Result<Vec<Dict>> {
    // The usual `sql_mode` of a session is the global one, and not that of brine's statements.
    server.rows(probe, "SET SESSION sql_mode = DEFAULT; SHOW VARIABLES")
}

/// List the global variables.
#[function(reads_only)]
fn showglobal(probe: &Probe, #[flatten] server: Server) -> Result<Vec<Dict>> {
    server.rows(probe, "SHOW GLOBAL VARIABLES")
}

/// List the server's threads.
#[function(reads_only)]
fn processlist(probe: &Probe, #[flatten] server: Server) -> Result<Vec<Dict>> {
    Ok(server.rows(probe, "SHOW FULL PROCESSLIST")?.into_iter().map(with_numbers).collect())
}

/// MySQL 8.4 knows only the newer statement.
fn replication(probe: &Probe, server: &Server, older: &str, newer: &str) -> Result<Value> {
    let rows = match server.rows(probe, older) {
        Err(error) if error.message.starts_with("MySQL Error 1064") => server.rows(probe, newer),
        other => other,
    };
    Ok(rows?.into_iter().next().map_or(Value::List(Vec::new()), |row| with_numbers(row).into()))
}

/// Return the place in the binary log, or an empty list if there is no log.
#[function(reads_only)]
fn get_master_status(probe: &Probe, #[flatten] server: Server) -> Result<Value> {
    replication(probe, &server, "SHOW MASTER STATUS", "SHOW BINARY LOG STATUS")
}

/// Return the state of replication, or an empty list if this is no replica.
#[function(reads_only)]
fn get_slave_status(probe: &Probe, #[flatten] server: Server) -> Result<Value> {
    replication(probe, &server, "SHOW SLAVE STATUS", "SHOW REPLICA STATUS")
}

/// Return the seconds that a replica lags; -1 if this is none, and -2 if it is not replicating.
#[function(reads_only)]
fn slave_lag(probe: &Probe, #[flatten] server: Server) -> Result<Value> {
    let status = get_slave_status(probe, server)?;
    let either = |older, newer| status.get(older).or(status.get(newer));
    Ok(match either("Slave_IO_Running", "Replica_IO_Running") {
        None => (-1).into(),
        Some(running) if running == "Yes" => either("Seconds_Behind_Master", "Seconds_Behind_Source").into(),
        Some(_) => (-2).into(),
    })
}

/// List the databases.
#[function(reads_only)]
fn db_list(probe: &Probe, #[flatten] server: Server) -> Result<Vec<String>> {
    server.list(probe, "SHOW DATABASES")
}

/// Return a database's `character_set` and `collate`, or an empty mapping.
#[function(reads_only)]
fn db_get(probe: &Probe, name: String, #[flatten] server: Server) -> Result<Dict> {
    Ok(databases::find(probe, &server, &name)?.unwrap_or_default())
}

/// Whether a database exists.
#[function(reads_only)]
fn db_exists(probe: &Probe, name: String, #[flatten] server: Server) -> Result<bool> {
    Ok(databases::find(probe, &server, &name)?.is_some())
}

fn tables(probe: &Probe, server: &Server, database: &str) -> Result<Vec<String>> {
    server.list(probe, &format!("SHOW TABLES IN {}", identifier(database)))
}

/// List a database's tables, or give False if it does not exist.
#[function(reads_only)]
fn db_tables(probe: &Probe, name: String, #[flatten] server: Server) -> Result<Value> {
    if databases::find(probe, &server, &name)?.is_none() {
        return Ok(false.into());
    }
    tables(probe, &server, &name).map(Value::from)
}

/// Runs a statement if there is a need, and says whether there was.
fn execute_if(is_due: bool, host: &Host, server: &Server, sql: &str) -> Result<bool> {
    if is_due {
        server.execute(host, sql)?;
    }
    Ok(is_due)
}

/// Create a database. Give False if it exists.
#[function]
fn db_create(
    host: &Host,
    name: String,
    character_set: Option<String>,
    collate: Option<String>,
    #[flatten] server: Server,
) -> Result<bool> {
    let is_missing = databases::find(host, &server, &name)?.is_none();
    execute_if(is_missing, host, &server, &databases::statement("CREATE", &name, character_set, collate))
}

/// Change a database's character set or collation.
#[function]
fn alter_db(
    host: &Host,
    name: String,
    character_set: Option<String>,
    collate: Option<String>,
    #[flatten] server: Server,
) -> Result<bool> {
    if character_set.is_none() && collate.is_none() {
        fail!("give character_set or collate");
    }
    execute_if(true, host, &server, &databases::statement("ALTER", &name, character_set, collate))
}

/// Drop a database. Give False if it does not exist.
#[function]
fn db_remove(host: &Host, name: String, #[flatten] server: Server) -> Result<bool> {
    execute_if(databases::find(host, &server, &name)?.is_some(), host, &server, &databases::dropping(&name)?)
}

fn maintain(host: &Host, server: &Server, verb: &str, database: &str, table: Option<String>) -> Result<Value> {
    let one = |table: &String| {
        server.execute(host, &format!("{verb} TABLE {}.{}", identifier(database), identifier(table))).map(Value::from)
    };
    match table {
        Some(table) => one(&table),
        None => tables(host, server, database)?.iter().map(one).collect(),
    }
}

/// Check a table, or each table of a database.
#[function]
fn db_check(host: &Host, name: String, table: Option<String>, #[flatten] server: Server) -> Result<Value> {
    maintain(host, &server, "CHECK", &name, table)
}

/// Repair a table, or each table of a database.
#[function]
fn db_repair(host: &Host, name: String, table: Option<String>, #[flatten] server: Server) -> Result<Value> {
    maintain(host, &server, "REPAIR", &name, table)
}

/// Optimize a table, or each table of a database.
#[function]
fn db_optimize(host: &Host, name: String, table: Option<String>, #[flatten] server: Server) -> Result<Value> {
    maintain(host, &server, "OPTIMIZE", &name, table)
}

/// List each account's `User` and `Host`.
#[function(reads_only)]
fn user_list(probe: &Probe, #[flatten] server: Server) -> Result<Vec<Dict>> {
    server.rows(probe, "SELECT User, Host FROM mysql.user")
}

/// Whether an account exists, and logs in as the arguments say.
#[function(reads_only, ignores(password_column))]
fn user_exists(
    probe: &Probe,
    user: String,
    #[default("localhost")] host: String,
    password: Option<String>,
    password_hash: Option<String>,
    #[default(false)] passwordless: Consent,
    #[default(false)] unix_socket: Consent,
    #[flatten] server: Server,
) -> Result<bool> {
    let login = Login::asked(password, password_hash, Consent(passwordless.0 && unix_socket.0));
    let account = Account::find_with(probe, server, user, host, &login)?;
    let asks_of_login = passwordless.0 || !login.is_passwordless();
    Ok(account.row.is_some() && (!asks_of_login || login.is_that_of(&account) == Some(true)))
}

/// Return an account's row of `mysql.user`, or None.
#[function(reads_only)]
fn user_info(
    probe: &Probe,
    user: String,
    #[default("localhost")] host: String,
    #[flatten] server: Server,
) -> Result<Option<Dict>> {
    let sql = format!("SELECT * FROM mysql.user WHERE {}", is_account(&user, &host));
    Ok(server.rows(probe, &sql)?.pop().map(with_numbers))
}

/// Create an account. Give False if it exists.
#[function]
fn user_create(
    this: &Host,
    user: String,
    #[default("localhost")] host: String,
    #[flatten] login: Login,
    #[flatten] server: Server,
) -> Result<bool> {
    login.check(&host)?;
    let account = Account::find_with(this, server, user, host, &login)?;
    execute_if(account.row.is_none(), this, &account.server, &login.statement(&account))
}

/// Change how an account logs in. Give False if it does not exist.
#[function]
fn user_chpass(
    this: &Host,
    user: String,
    #[default("localhost")] host: String,
    #[flatten] login: Login,
    #[flatten] server: Server,
) -> Result<bool> {
    login.check(&host)?;
    let account = Account::find_with(this, server, user, host, &login)?;
    execute_if(account.row.is_some(), this, &account.server, &login.statement(&account))
}

/// Drop an account. Give False if it does not exist.
#[function]
fn user_remove(
    this: &Host,
    user: String,
    #[default("localhost")] host: String,
    #[flatten] server: Server,
) -> Result<bool> {
    let account = Account::find(this, server, user, host)?;
    execute_if(account.row.is_some(), this, &account.server, &format!("DROP USER {}", account.quoted()))
}

/// Whether the server lets this user in with this password.
#[function(reads_only)]
fn verify_login(probe: &Probe, user: String, password: Option<String>, #[flatten] server: Server) -> Result<bool> {
    match server.with("user", &user).with("pass", &password.unwrap_or_default()).rows(probe, "SELECT 1") {
        Err(error) if is_denied(&error) => Ok(false),
        other => other.map(|_| true),
    }
}

/// List an account's grants, or give False if it does not exist.
#[function(reads_only)]
fn user_grants(
    probe: &Probe,
    user: String,
    #[default("localhost")] host: String,
    #[flatten] server: Server,
) -> Result<Value> {
    let account = Account::find(probe, server, user, host)?;
    if account.row.is_none() {
        return Ok(false.into());
    }
    grants::lines(probe, &account).map(Value::from)
}

/// Whether an account holds all of these privileges.
#[function(reads_only)]
fn grant_exists(probe: &Probe, #[flatten] grant: Grant, #[flatten] server: Server) -> Result<bool> {
    Ok(grant.standing(probe, &server)?.is_held())
}

/// Grant privileges.
#[function]
fn grant_add(
    host: &Host,
    #[flatten] grant: Grant,
    #[default(false)] ssl_option: Tls,
    #[flatten] server: Server,
) -> Result<bool> {
    let standing = grant.standing(host, &server)?;
    let mut statements = Vec::from_iter(ssl_option.due(&standing.account));
    statements.extend(standing.granting(false)?);
    grant.change(host, &server, &statements, true).map(|()| true)
}

/// Revoke privileges. Give False if none of them was held.
#[function]
fn grant_revoke(host: &Host, #[flatten] grant: Grant, #[flatten] server: Server) -> Result<bool> {
    let statements = grant.standing(host, &server)?.revoking();
    grant.change(host, &server, &statements, false).map(|()| !statements.is_empty())
}

/// List each plugin's `name` and `status`.
#[function(reads_only)]
fn plugins_list(probe: &Probe, #[flatten] server: Server) -> Result<Vec<Dict>> {
    let rows = server.rows(probe, "SHOW PLUGINS")?;
    Ok(rows.iter().map(|row| dict! { "name" => column(row, "Name"), "status" => column(row, "Status") }).collect())
}

/// Return a plugin's status, which is empty if it is not installed.
#[function(reads_only)]
fn plugin_status(probe: &Probe, name: String, #[flatten] server: Server) -> Result<String> {
    let sql = format!("SELECT PLUGIN_STATUS FROM information_schema.PLUGINS WHERE PLUGIN_NAME = {}", literal(&name));
    Ok(server.list(probe, &sql)?.concat())
}

/// Install a plugin from the library `soname`, by default its name with `.so`.
#[function]
fn plugin_add(host: &Host, name: String, soname: Option<String>, #[flatten] server: Server) -> Result<bool> {
    let library = soname.unwrap_or_else(|| format!("{name}.so"));
    let sql = format!("INSTALL PLUGIN {} SONAME {}", identifier(&name), literal(&library));
    execute_if(plugin_status(host, name, server.clone())?.is_empty(), host, &server, &sql).map(|_| true)
}

/// Uninstall a plugin.
#[function]
fn plugin_remove(host: &Host, name: String, #[flatten] server: Server) -> Result<bool> {
    let sql = format!("UNINSTALL PLUGIN {}", identifier(&name));
    execute_if(!plugin_status(host, name, server.clone())?.is_empty(), host, &server, &sql).map(|_| true)
}
