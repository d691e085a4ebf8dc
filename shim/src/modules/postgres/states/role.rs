//! What users and groups share.

use brine_data::dict;
use brine_macros::Params;
use brine_wire::Result;

use super::{creating, executing};
use crate::modules::postgres::roles::{self, Attributes};
use crate::modules::postgres::{Login, Server, column};
use crate::{Plan, Probe, Report};

#[derive(Params)]
pub struct Role {
    name: String,
    password: Option<String>,
    /// Only for a role that is being made.
    default_password: Option<String>,
    /// Sets the password without comparing, for a server that hides the stored ones.
    #[default(false)]
    refresh_password: bool,
    #[flatten]
    attributes: Attributes,
    #[flatten]
    login: Login,
}

impl Role {
    /// `logs_in` is whether a new role may log in, unless the state says.
    pub fn plan(self, probe: &Probe, noun: &str, logs_in: bool) -> Result<Plan> {
        let Self { name, password, default_password, refresh_password, mut attributes, login } = self;
        let server = Server::from(login);
        let password = password.filter(|password| !password.is_empty());
        let compares_password = password.is_some() && !refresh_password;
        let Some(role) = roles::all(probe, &server, compares_password)?.remove(&name) else {
            attributes.login.get_or_insert(logs_in);
            let statements = attributes.statements(&name, None, password.or(default_password).as_deref())?;
            return Ok(creating(server, statements, noun, &name, "created", "Present"));
        };

        let mut differences = attributes.differences(probe, &server, &role)?;
        let is_stored = |password: &str| attributes.encrypted.verifies(&name, password, column(&role, "password"));
        let password = password.filter(|password| refresh_password || !is_stored(password));
        if password.is_some() {
            differences.insert("password", true);
        }
        if differences.is_empty() {
            return Ok(Plan::settled(format!("{noun} {name} is already present")));
        }

        let changes = dict! { &name => differences };
        let forecast = Report::new(format!("{noun} {name} is set to be updated"), changes.clone());
        let done = Report::new(format!("The {} {name} has been updated", noun.to_lowercase()), changes);
        Ok(executing(server, attributes.statements(&name, Some(&role), password.as_deref())?, forecast, done))
    }
}
