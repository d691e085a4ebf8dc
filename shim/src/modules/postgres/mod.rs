//! The `postgres` functions, and the states `postgres_user`, `postgres_database` and their kin, through `psql`.
//!
//! Statements travel on its input and a password in its environment, never as arguments.

mod functions;
mod objects;
mod privileges;
mod roles;
mod secret;
mod session;
mod states;

use std::path::PathBuf;
use std::sync::OnceLock;

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{Args, CallError, Context, Question, Result};

use crate::host::os;
use crate::host::process::Command;
use crate::registry::{ASKED_AHEAD, AskedAhead};
use crate::{Host, Probe};

/// The `postgres.*` options that stand in for a missing argument.
const OPTIONS: [&str; 6] = ["user", "host", "port", "maintenance_db", "pass", "bins_dir"];

/// A connection, as the functions name its parts.
#[derive(Clone, Params)]
pub struct Server {
    user: Option<String>,
    host: Option<String>,
    port: Option<String>,
    maintenance_db: Option<String>,
    password: Option<String>,
    runas: Option<String>,
}

/// A connection, as the states name its parts: `user` is the account that runs psql.
#[derive(Params)]
pub struct Login {
    user: Option<String>,
    maintenance_db: Option<String>,
    db_user: Option<String>,
    db_password: Option<String>,
    db_host: Option<String>,
    db_port: Option<String>,
}

impl From<Login> for Server {
    fn from(login: Login) -> Self {
        let Login { user: runas, maintenance_db, db_user: user, db_password: password, db_host: host, db_port: port } =
            login;
        Self { user, host, port, maintenance_db, password, runas }
    }
}

/// The `postgres.*` options of the config and the pillar, asked for once a run.
#[derive(Default)]
struct Defaults(OnceLock<Result<Dict>>);

#[linkme::distributed_slice(ASKED_AHEAD)]
static ASKED: AskedAhead = AskedAhead {
    modules: "postgres",
    is_always_asked: true,
    questions: || {
        let ask = |option| Question::Call {
            function: "config.option".into(),
            args: Args::positional([format!("postgres.{option}")]),
        };
        OPTIONS.map(ask).into()
    },
};

/// The value of one of the [`OPTIONS`].
fn configured(probe: &Probe, option: &str) -> Result<Option<String>> {
    let ask = |option| {
        let answer = probe.controller().call("config.option", Args::positional([format!("postgres.{option}")]))?;
        Ok((option, answer.value))
    };
    let memo = probe.memo::<Defaults>();
    let known = memo.0.get_or_init(|| OPTIONS.into_iter().map(ask).collect()).clone()?;
    Ok(known.get(option).filter(|value| value.is_truthy()).map(Value::to_string))
}

/// One of PostgreSQL's programs, from `PATH` or from `postgres.bins_dir`.
fn program(probe: &Probe, name: &str) -> Result<PathBuf> {
    let in_bins_dir = configured(probe, "bins_dir")?.map(|folder| PathBuf::from(folder).join(name));
    Ok(probe.which(name).or(in_bins_dir).unwrap_or_else(|| name.into()))
}

/// psql drops the rest of a line after a NUL, closing quote and all, and would then read the next value as SQL.
fn refuse_nul(text: &str) -> Result<()> {
    if text.contains('\0') {
        return Err(CallError::bad_argument("PostgreSQL takes no NUL in a name, a password or a statement"));
    }
    Ok(())
}

/// A name, quoted for SQL.
fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Text, quoted for SQL. The `E` form reads the same whatever the server's `standard_conforming_strings` says.
fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}

impl Server {
    pub fn in_database(&self, name: &str) -> Self {
        Self { maintenance_db: Some(name.into()), ..self.clone() }
    }

    fn psql(&self, probe: &Probe) -> Result<Command> {
        let mut command = Command::new(program(probe, "psql")?)
            .args(["--no-align", "--no-psqlrc", "--no-password", "--quiet", "--pset=footer=off"])
            .args(["--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"])
            .env("PGCLIENTENCODING", "UTF8")
            .env("PGDATABASE", "postgres");

        let settings = [
            ("PGUSER", &self.user, "user"),
            ("PGHOST", &self.host, "host"),
            ("PGPORT", &self.port, "port"),
            ("PGDATABASE", &self.maintenance_db, "maintenance_db"),
            ("PGPASSWORD", &self.password, "pass"),
        ];
        for (variable, given, option) in settings {
            let given = given.clone().filter(|value| !value.is_empty());
            if let Some(value) = given.or(configured(probe, option)?) {
                refuse_nul(&value)?;
                command = command.env(variable, value);
            }
        }

        // Over a local socket, the server knows a role by the account that connects.
        let is_local = command.env.get("PGHOST").is_none_or(|host| host.starts_with('/'));
        Ok(command.user(self.runas.as_deref().or(is_local.then_some("postgres"))))
    }

    /// Each row maps its columns to text. An earlier state may yet start the server or make the database, so a failure
    /// is a `Blocked` error.
    pub fn query(&self, probe: &Probe, sql: &str) -> Result<Vec<Dict>> {
        refuse_nul(sql)?;
        match session::query(probe, &self.psql(probe)?, sql)? {
            Some(rows) => Ok(rows),
            None => self.query_alone(probe, sql),
        }
    }

    /// With a psql of its own.
    fn query_alone(&self, probe: &Probe, sql: &str) -> Result<Vec<Dict>> {
        refuse_nul(sql)?;
        let separators = Separators::new()?;
        let output = probe.inspect(&separators.for_psql(self.psql(probe)?, sql))?;
        Ok(separators.rows(&output.checked().map_err(CallError::blocked)?.stdout))
    }

    /// For SQL that is not brine's own. A pooler hands the connection on, so no setting may outlive the query.
    pub fn query_read_only(&self, probe: &Probe, sql: &str) -> Result<Vec<Dict>> {
        self.query_alone(probe, &format!("BEGIN READ ONLY;\n{sql}\n;ROLLBACK"))
    }

    /// The rows by their first column, which each then lacks.
    pub fn table(&self, probe: &Probe, sql: &str) -> Result<Dict> {
        let keyed = |mut row: Dict| row.shift_remove_index(0).map(|(_, key)| (key, row));
        Ok(self.query(probe, sql)?.into_iter().filter_map(keyed).collect())
    }

    /// Runs statements, and stops at the first that fails.
    pub fn execute(&self, host: &Host, statements: &[String]) -> Result<Vec<Dict>> {
        let sql = statements.join(";\n");
        refuse_nul(&sql)?;
        let separators = Separators::new()?;
        let output = host.run(&separators.for_psql(self.psql(host)?, &sql))?;
        Ok(separators.rows(&output.checked()?.stdout))
    }
}

/// What psql prints between fields and rows. They are random, since a stored name may hold any character.
struct Separators {
    field: String,
    row: String,
    token: String,
}

impl Separators {
    fn new() -> Result<Self> {
        let token = hex::encode(os::random_bytes::<8>().context(|| "cannot read random bytes")?);
        Ok(Self { field: format!("\u{1f}{token}"), row: format!("\u{1e}{token}"), token })
    }

    fn for_psql(&self, psql: Command, sql: &str) -> Command {
        psql.args(["-F", &self.field, "-R", &self.row]).stdin(sql)
    }

    fn rows(&self, output: &[u8]) -> Vec<Dict> {
        let text = String::from_utf8_lossy(output);
        let mut lines = text.strip_suffix('\n').unwrap_or(&text).split(&self.row).map(|row| row.split(&self.field));
        let Some(columns) = lines.next() else { return Vec::new() };
        lines.map(|row| columns.clone().zip(row).collect()).collect()
    }
}

/// A column of a row; empty where it is NULL.
fn column<'a>(row: &'a Value, name: &str) -> &'a str {
    row.get(name).and_then(Value::as_str).unwrap_or_default()
}
