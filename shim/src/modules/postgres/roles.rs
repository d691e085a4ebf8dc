//! Users and groups, which PostgreSQL knows as roles.

use brine_data::{Dict, Value, json};
use brine_macros::Params;
use brine_wire::{Context, Result};

use super::secret::Method;
use super::{Server, column, identifier, literal};
use crate::Probe;

/// A property of a role that is on or off, under each of its names.
struct Flag {
    argument: &'static str,
    keyword: &'static str,
    column: &'static str,
    /// In Salt's description of a role.
    key: &'static str,
}

const FLAGS: [Flag; 6] = [
    Flag { argument: "createdb", keyword: "CREATEDB", column: "rolcreatedb", key: "can create databases" },
    Flag { argument: "inherit", keyword: "INHERIT", column: "rolinherit", key: "inherits privileges" },
    Flag { argument: "login", keyword: "LOGIN", column: "rolcanlogin", key: "can login" },
    Flag { argument: "createroles", keyword: "CREATEROLE", column: "rolcreaterole", key: "can create roles" },
    Flag { argument: "replication", keyword: "REPLICATION", column: "rolreplication", key: "replication" },
    Flag { argument: "superuser", keyword: "SUPERUSER", column: "rolsuper", key: "superuser" },
];

impl Flag {
    fn is(&self, on: bool, role: &Value) -> bool {
        role.get(self.key) == Some(&Value::from(on))
    }
}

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
    let flags = FLAGS.map(|Flag { column, key, .. }| format!("'{key}', {column}")).join(", ");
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
    /// The flags that are given.
    fn flags(&self) -> impl Iterator<Item = (Flag, bool)> {
        let given = [self.createdb, self.inherit, self.login, self.createroles, self.replication, self.superuser];
        FLAGS.into_iter().zip(given).filter_map(|(flag, on)| Some((flag, on?)))
    }

    fn groups(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|group| !group.is_empty())
    }

    /// Salt's `changes` for an existing role, without the password.
    pub fn differences(&self, probe: &Probe, server: &Server, role: &Value) -> Result<Dict> {
        let moved = self.flags().filter(|(flag, on)| !flag.is(*on, role));
        let mut differences: Dict = moved.map(|(flag, on)| (flag.argument, on)).collect();
        if let Some(limit) = self.connlimit.filter(|limit| role.get("connections") != Some(&Value::from(*limit))) {
            differences.insert("connlimit", limit);
        }
        if let Some(until) = &self.valid_until {
            // Only the server can tell whether two spellings are the same moment.
            let sql = format!("SELECT nullif({}::timestamptz, 'infinity')::timestamp(0) AS until", literal(until));
            let rows = server.query(probe, &sql)?;
            if rows.first().and_then(|row| row.get_str("until")) != Some(column(role, "expiry time")) {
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
        let mut clauses = Vec::new();
        for (flag, on) in self.flags() {
            if !existing.is_some_and(|role| flag.is(on, role)) {
                clauses.push(format!("{}{}", if on { "" } else { "NO" }, flag.keyword));
            }
        }
        clauses.extend(self.connlimit.map(|limit| format!("CONNECTION LIMIT {limit}")));
        clauses.extend(self.valid_until.as_deref().map(|until| format!("VALID UNTIL {}", literal(until))));
        if let Some(password) = password {
            clauses.push(format!("PASSWORD {}", literal(&self.encrypted.encrypt(name, password)?)));
        }

        let role = identifier(name);
        let verb = if existing.is_some() { "ALTER" } else { "CREATE" };
        let mut statements = vec!["BEGIN".into(), format!("{verb} ROLE {role} {}", clauses.join(" "))];
        statements.extend(self.groups().map(|group| format!("GRANT {} TO {role}", identifier(group))));
        statements.push("COMMIT".into());
        Ok(statements)
    }
}
