//! PostgreSQL's users.

use brine_macros::state;
use brine_wire::Result;

use super::removing;
use super::role::Role;
use crate::modules::postgres::Login;
use crate::modules::postgres::objects::Kind;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "postgres_user": present, absent);

/// Make a user exist with these attributes, and join `groups`. `encrypted` is `md5` or `scram-sha-256`.
#[state]
fn present(probe: &Probe, #[flatten] role: Role) -> Result<Plan> {
    role.plan(probe, "User", true)
}

/// Drop a user.
#[state]
fn absent(probe: &Probe, name: String, #[flatten] login: Login) -> Result<Plan> {
    removing(probe, login.into(), Kind::Role, "User", &name, false)
}
