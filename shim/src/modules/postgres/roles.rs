//! Users and groups, which PostgreSQL knows as roles.

use brine_data::{Dict, Value, json};
use brine_macros::Params;
use brine_wire::{Context, Result};

use super::secret::Method;
use super::{Server, column, identifier, literal};
use crate::Probe;

/// Each flag's argument, its keyword in SQL, its column, and its key in Salt's description.
const FLAGS: [[&str; 4]; 6] = [
    ["createdb", "CREATEDB", "rolcreatedb", "can create databases"],
    ["inherit", "INHERIT", "rolinherit", "inherits privileges"],
    ["login", "LOGIN", "rolcanlogin", "can login"],
    ["createroles", "CREATEROLE", "rolcreaterole", "can create roles"],
    ["replication", "REPLICATION", "rolreplication", "replication"],
    ["superuser", "SUPERUSER", "rolsuper", "superuser"],
];

/// What is left out stays as it is.
#[derive(Clone, Params)]
pub struct Attributes {
    createdb: Option<bool>,
    inherit: Option<bool>,
    pub login: Option<bool>,
    createroles: Option<bool>,
    replication: Option<bool>,
    superuser: Option<bool>,
    connlimit: Option<i32>,
    valid_until: Option<String>,
    groups: Vec<String>,
    pub encrypted: Method,
}

/// Describes every role. Only a superuser may read the passwords.
pub fn all(probe: &Probe, server: &Server, with_passwords: bool) -> Result<Dict> {
    let flags = FLAGS.map(|[_, _, column, key]| format!("'{key}', {column}")).join(", ");
    let (password, source) =
        if with_passwords { (", 'password', coalesce(rolpassword, '')", "pg_authid") } else { ("", "pg_roles") };
    let groups =
        "SELECT DISTINCT g.rolname FROM pg_auth_members m JOIN pg_roles g ON g.oid = m.roleid WHERE m.member = r.oid";
    let sql = format!(
        "SELECT rolname, json_build_object({flags}, 'connections', rolconnlimit, 'groups', ARRAY({groups}), \
         'expiry time', nullif(rolvaliduntil, 'infinity')::timestamp(0)::text, 'can update system catalogs', NULL, \
         'defaults variables', (SELECT coalesce(rolconfig::text, '') FROM pg_roles WHERE oid = r.oid){password}) AS role \
         FROM {source} r"
    );
    let described =
        |(name, row): (Value, Value)| Ok((name, json::load(column(&row, "role")).context(|| "psql's answer")?));
    server.table(probe, &sql)?.into_iter().map(described).collect()
}

impl Attributes {
    fn flags(&self) -> impl Iterator<Item = ([&'static str; 4], bool)> {
        let given = [self.createdb, self.inherit, self.login, self.createroles, self.replication, self.superuser];
        FLAGS.into_iter().zip(given).filter_map(|(flag, on)| Some((flag, on?)))
    }

    fn groups(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|group| !group.is_empty())
    }

    /// Salt's `changes` for an existing role, without the password.
    pub fn differences(&self, probe: &Probe, server: &Server, role: &Value) -> Result<Dict> {
        let moved = self.flags().filter(|([.., key], on)| role.get(key) != Some(&Value::from(*on)));
        let mut differences: Dict = moved.map(|([argument, ..], on)| (argument, on)).collect();
        if let Some(limit) = self.connlimit.filter(|limit| role.get("connections") != Some(&Value::from(*limit))) {
            differences.insert("connlimit", limit);
        }
        if let Some(until) = &self.valid_until {
            let sql = format!("SELECT nullif({}::timestamptz, 'infinity')::timestamp(0) AS until", literal(until));
            if server.query(probe, &sql)?.first().and_then(|row| row.get_str("until"))
                != Some(column(role, "expiry time"))
            {
                differences.insert("valid_until", until);
            }
        }
        let memberships = role.get("groups").map_or(&[][..], Value::as_items);
        let missing: Vec<_> = self.groups().filter(|group| !memberships.iter().any(|known| known == *group)).collect();
        if !missing.is_empty() {
            differences.insert("groups", missing);
        }
        Ok(differences)
    }

    /// One transaction that creates the role, or alters in `existing` what differs.
    pub fn statements(&self, name: &str, existing: Option<&Value>, password: Option<&str>) -> Result<Vec<String>> {
        let is_so = |key: &str, on: bool| existing.is_some_and(|role| role.get(key) == Some(&Value::from(on)));
        let flags = self.flags().filter(|([.., key], on)| !is_so(key, *on));
        let mut clauses: Vec<_> =
            flags.map(|([_, keyword, ..], on)| format!("{}{keyword}", if on { "" } else { "NO" })).collect();
        clauses.extend(self.connlimit.map(|limit| format!("CONNECTION LIMIT {limit}")));
        clauses.extend(self.valid_until.as_deref().map(|until| format!("VALID UNTIL {}", literal(until))));
        if let Some(password) = password {
            clauses.push(format!("PASSWORD {}", literal(&self.encrypted.encrypt(name, password)?)));
        }
        let (role, verb) = (identifier(name), if existing.is_some() { "ALTER" } else { "CREATE" });
        let mut statements = vec!["BEGIN".into(), format!("{verb} ROLE {role} {}", clauses.join(" "))];
        statements.extend(self.groups().map(|group| format!("GRANT {} TO {role}", identifier(group))));
        statements.push("COMMIT".into());
        Ok(statements)
    }
}
