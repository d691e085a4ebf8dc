//! The `webutil` functions.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::Result;

use super::{Login, Password};
use crate::host::files::UserPath;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "webutil": useradd, userdel, verify);

/// Salt returns what `cmd.run_all` does for `htpasswd`.
fn as_if_run(said: String) -> Dict {
    dict! { "retcode" => 0, "stdout" => "", "stderr" => said }
}

/// Add a user to a file of passwords, or change the password. `opts` chooses the hash: `B` is bcrypt.
#[function]
pub fn useradd(
    host: &Host,
    pwfile: UserPath,
    user: String,
    password: String,
    #[default("")] opts: String,
    runas: Option<String>,
) -> Result<Dict> {
    Login::new(pwfile.0, user, runas)?.set(host, &Password::new(password, opts)?).map(as_if_run)
}

/// Remove a user from a file of passwords.
#[function]
pub fn userdel(
    host: &Host,
    pwfile: UserPath,
    user: String,
    runas: Option<String>,
    #[default(false)] all_results: bool,
) -> Result<Value> {
    let said = Login::new(pwfile.0, user, runas)?.remove(host)?;
    Ok(if all_results { as_if_run(said).into() } else { vec![said].into() })
}

/// Whether a file has the user, with this password.
#[function(reads_only)]
fn verify(
    probe: &Probe,
    pwfile: UserPath,
    user: String,
    password: String,
    #[default("")] opts: String,
    runas: Option<String>,
) -> Result<bool> {
    Login::new(pwfile.0, user, runas)?.has(probe, &Password::new(password, opts)?)
}
