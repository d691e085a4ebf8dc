//! What a role may do with an object, and its membership of groups.

use brine_macros::Params;
use brine_wire::{CallError, Result};

use super::{Server, identifier, literal};
use crate::Probe;

/// The arguments that name a role, an object, and privileges on it.
#[derive(Params)]
pub struct Grant {
    pub name: String,
    /// For tables, sequences and functions, `ALL` means every one in the schema `prepend`.
    object_name: String,
    object_type: String,
    privileges: Vec<String>,
    #[default(false)]
    grant_option: bool,
    #[default("public")]
    prepend: String,
}

/// A type of object, and where the catalog keeps it.
struct Catalog {
    kind: &'static str,
    /// Those that it can have, with spaces between.
    privileges: &'static str,
    /// Its letter for `acldefault`.
    letter: char,
    /// The prefix of the catalog's columns.
    prefix: &'static str,
    /// The catalog's table, with a condition to which more can be added.
    source: &'static str,
}

const CATALOGS: [Catalog; 7] = [
    Catalog {
        kind: "table",
        privileges: "SELECT INSERT UPDATE DELETE TRUNCATE REFERENCES TRIGGER MAINTAIN",
        letter: 'r',
        prefix: "rel",
        source: "pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f')",
    },
    Catalog {
        kind: "sequence",
        privileges: "SELECT UPDATE USAGE",
        letter: 's',
        prefix: "rel",
        source: "pg_class WHERE relkind = 'S'",
    },
    Catalog {
        kind: "function",
        privileges: "EXECUTE",
        letter: 'f',
        prefix: "pro",
        source: "pg_proc WHERE prokind <> 'p'",
    },
    Catalog {
        kind: "schema",
        privileges: "USAGE CREATE",
        letter: 'n',
        prefix: "nsp",
        source: "pg_namespace WHERE true",
    },
    Catalog {
        kind: "database",
        privileges: "CREATE CONNECT TEMPORARY",
        letter: 'd',
        prefix: "dat",
        source: "pg_database WHERE true",
    },
    Catalog { kind: "language", privileges: "USAGE", letter: 'l', prefix: "lan", source: "pg_language WHERE true" },
    Catalog {
        kind: "tablespace",
        privileges: "CREATE",
        letter: 't',
        prefix: "spc",
        source: "pg_tablespace WHERE true",
    },
];

impl Catalog {
    fn is_in_schema(&self) -> bool {
        matches!(self.prefix, "rel" | "pro")
    }
}

/// A query for the number of a role.
fn role_id(name: &str) -> String {
    format!("(SELECT oid FROM pg_roles WHERE rolname = {})", literal(name))
}

impl Grant {
    fn privileges(&self) -> Vec<String> {
        let listed = self.privileges.iter().flat_map(|list| list.split(',')).map(|name| name.trim().to_uppercase());
        listed.map(|name| if name == "TEMP" { "TEMPORARY".into() } else { name }).collect()
    }

    pub fn shown(&self) -> String {
        if self.privileges.is_empty() { self.object_name.clone() } else { self.privileges.join(",") }
    }

    /// `None` for a group.
    fn catalog(&self) -> Result<Option<&'static Catalog>> {
        let kind = self.object_type.to_lowercase();
        let privileges = self.privileges();
        if kind == "group" {
            if !privileges.is_empty() {
                return Err(CallError::bad_argument("a group takes no privileges"));
            }
            return Ok(None);
        }

        let Some(catalog) = CATALOGS.iter().find(|catalog| catalog.kind == kind) else {
            return Err(CallError::bad_argument(format_args!("there is no object_type '{kind}'")));
        };
        let is_known = |name: &String| name == "ALL" || catalog.privileges.split(' ').any(|known| known == name);
        if privileges.is_empty() || !privileges.iter().all(is_known) {
            let known = catalog.privileges;
            return Err(CallError::bad_argument(format_args!(
                "the privileges of a {kind} are ALL, or some of {known}"
            )));
        }
        Ok(Some(catalog))
    }

    fn is_for_all(&self, catalog: &Catalog) -> bool {
        catalog.is_in_schema() && self.object_name.eq_ignore_ascii_case("all")
    }

    fn is_public(&self) -> bool {
        self.name.eq_ignore_ascii_case("public")
    }

    /// For each privilege on each object, whether the role itself holds it. An object that is missing gives one no.
    pub fn held(&self, probe: &Probe, server: &Server) -> Result<Vec<bool>> {
        let catalog = self.catalog()?;
        let sql = match catalog {
            Some(catalog) => self.privileges_query(catalog),
            None => self.membership_query(),
        };
        let held: Vec<_> = server.query(probe, &sql)?.iter().map(|row| row.get_str("held") == Some("t")).collect();

        // A schema with no tables lacks nothing.
        let may_be_empty = catalog.is_some_and(|catalog| self.is_for_all(catalog));
        Ok(if held.is_empty() && !may_be_empty { vec![false] } else { held })
    }

    /// In a list of privileges, 0 stands for PUBLIC.
    fn grantee(&self) -> String {
        if self.is_public() { "0".into() } else { role_id(&self.name) }
    }

    fn membership_query(&self) -> String {
        let grantee = self.grantee();
        let passes_on = self.grant_option;
        format!(
            "SELECT true AS held FROM pg_auth_members WHERE member = {grantee} AND roleid = {} AND admin_option >= {passes_on}",
            role_id(&self.object_name)
        )
    }

    fn privileges_query(&self, catalog: &Catalog) -> String {
        let Catalog { letter, prefix, source, kind, .. } = catalog;
        let owner = if *kind == "database" { "datdba".into() } else { format!("{prefix}owner") };
        let mut objects = format!("SELECT {prefix}acl AS acl, {owner} AS owner FROM {source}");
        if catalog.is_in_schema() {
            objects += &format!(" AND {prefix}namespace = to_regnamespace({})", literal(&identifier(&self.prepend)));
        }
        if !self.is_for_all(catalog) {
            objects += &format!(" AND {prefix}name = {}", literal(&self.object_name));
        }

        // An object with no list of its own has the default one, whose part for the owner also tells what ALL means.
        let grantee = self.grantee();
        let passes_on = self.grant_option;
        let wanted = literal(&self.privileges().join(","));
        format!(
                    "SELECT EXISTS (SELECT FROM aclexplode(coalesce(acl, acldefault('{letter}', owner))) given
                        WHERE given.grantee = {grantee} AND given.privilege_type = possible.privilege_type
                        AND (given.is_grantable >= {passes_on} OR given.grantee = owner)) AS held
                    FROM ({objects}) objects, aclexplode(acldefault('{letter}', owner)) possible
                    WHERE possible.grantee = owner AND string_to_array({wanted}, ',') && ARRAY['ALL', possible.privilege_type]"
                )
    }

    /// The `GRANT`, or else the `REVOKE`.
    pub fn statement(&self, granting: bool) -> Result<Vec<String>> {
        let catalog = self.catalog()?;
        let object = identifier(&self.object_name);
        let schema = identifier(&self.prepend);
        let names = self.privileges();
        let privileges = if names.contains(&"ALL".into()) { "ALL".into() } else { names.join(", ") };

        let what = match catalog {
            None => object,
            Some(catalog) if self.is_for_all(catalog) => {
                format!("{privileges} ON ALL {}s IN SCHEMA {schema}", catalog.kind)
            }
            Some(catalog) if catalog.is_in_schema() => format!("{privileges} ON {} {schema}.{object}", catalog.kind),
            Some(catalog) => format!("{privileges} ON {} {object}", catalog.kind),
        };
        let role = if self.is_public() { "PUBLIC".into() } else { identifier(&self.name) };
        Ok(vec![match (granting, self.grant_option) {
            (false, _) => format!("REVOKE {what} FROM {role}"),
            (true, false) => format!("GRANT {what} TO {role}"),
            (true, true) => {
                format!("GRANT {what} TO {role} WITH {} OPTION", if catalog.is_some() { "GRANT" } else { "ADMIN" })
            }
        }])
    }
}
