//! PostgreSQL's groups.

use brine_macros::state;
use brine_wire::Result;

use super::removing;
use super::role::Role;
use crate::modules::postgres::Login;
use crate::modules::postgres::objects::Kind;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "postgres_group": present, absent);

/// Make a group exist with these attributes, and join `groups`. `encrypted` is `md5` or `scram-sha-256`.
#[state]
fn present(probe: &Probe, #[flatten] role: Role) -> Result<Plan> {
    role.plan(probe, "Group", false)
}

/// Drop a group.
#[state]
fn absent(probe: &Probe, name: String, #[flatten] login: Login) -> Result<Plan> {
    removing(probe, login.into(), Kind::Role, "Group", &name, false)
}
