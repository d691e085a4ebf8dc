//! PostgreSQL's data directory.

use std::path::Path;

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::host::files::Access;
use crate::host::logins;
use crate::host::process::Command;
use crate::modules::postgres::program;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::source::Content;
use crate::{Plan, Probe, Report, text};

module!(State "postgres_initdb": present);

/// initdb writes `PG_VERSION` first, then builds `template1`, whose number is 1, and copies that last.
fn is_unfinished(folder: &Path) -> bool {
    let Ok(mut databases) = std::fs::read_dir(folder.join("base")) else { return false };
    databases.all(|entry| entry.is_ok_and(|entry| entry.file_name() == "1"))
}

/// Initialize the data directory `name`, with the superuser `user`. `runas` is the account that owns it.
#[state]
fn present(
    _probe: &Probe,
    name: String,
    user: Option<String>,
    password: Option<String>,
    #[default("password")] auth: String,
    #[default("UTF8")] encoding: String,
    locale: Option<String>,
    #[default("postgres")] runas: String,
    waldir: Option<String>,
    #[default(false)] checksums: bool,
) -> Result<Plan> {
    let folder = Path::new(&name);
    if folder.join("PG_VERSION").is_file() {
        if is_unfinished(folder) {
            fail!("{name} has no database but template1, as when initdb was killed; empty it, and run again");
        }
        return Ok(Plan::settled(format!("Postgres data directory {name} is already present")));
    }
    if let Some(password) = &password {
        text::check_one_line("the password", password.trim_end_matches('\n'))?;
    }

    Ok(Plan::pending(
        remark(format!("Postgres data directory {name} is set to be initialized")),
        move |host, report| {
            // initdb reads the password from a file, since every user could see an argument.
            let secret = password
                .map(|password| Content::Bytes(password.into_bytes()).to_scratch(host, None, ""))
                .transpose()?;
            if let Some(file) = &secret {
                host.set_access(file, Access::KEEP.owned_by(&logins::existing_user(&runas)?))?;
            }

            let options = [
                ("pgdata", Some(name.clone())),
                ("username", user),
                ("auth", Some(auth)),
                ("encoding", Some(encoding)),
                ("locale", locale),
                ("waldir", waldir),
                ("pwfile", secret.as_ref().map(|file| file.to_string_lossy().into())),
            ];
            let options = options.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
            let initdb =
                Command::new(program(host, "initdb")?).args(options).args(checksums.then_some("--data-checksums"));
            host.run(&initdb.user(Some(runas)))?.checked()?;
            *report = Report::new(
                format!("Postgres data directory {name} has been initialized"),
                dict! { &name => "Present" },
            );
            Ok(())
        },
    ))
}
