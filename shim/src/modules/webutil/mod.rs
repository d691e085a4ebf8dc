//! The `webutil` states and functions: files of passwords for a web server.
//!
//! `htpasswd` only makes and checks hashes, and reads each password from its input. It would rewrite a file in place.

pub mod functions;
mod states;

use std::path::PathBuf;

use brine_wire::{CallError, Result};

use crate::host::config_files::with_line;
use crate::host::files::Access;
use crate::host::process::Command;
use crate::host::{accounts, values};
use crate::{Host, Probe, text};

/// The statuses of `htpasswd -v` for a wrong password and for an unknown user.
const REFUSALS: [i32; 2] = [3, 6];

/// One user's place in a file.
struct Login {
    file: PathBuf,
    user: String,
    /// Who gets the file if it is new.
    owner: Option<String>,
}

/// With the letters of `htpasswd` that choose its hash.
struct Password {
    text: String,
    options: String,
}

impl Password {
    fn new(text: String, options: String) -> Result<Self> {
        values::one_line("the password", &text)?;
        // That one only says that the password is an argument.
        let options = options.replace('b', "");
        if let Some(letter) = options.chars().find(|letter| !letter.is_ascii_digit() && !"mBCdspr".contains(*letter)) {
            return Err(CallError::bad_argument(format_args!(
                "'{letter}' is no option of htpasswd that chooses a hash; use m, B, 2, 5, d, s or p"
            )));
        }
        Ok(Self { text, options })
    }

    fn htpasswd(&self, options: &str) -> Command {
        Command::new("htpasswd").args([options, "--"]).stdin(format!("{}\n", self.text)).without_runas()
    }
}

impl Login {
    fn new(file: PathBuf, user: String, owner: Option<String>) -> Result<Self> {
        values::filled_line("the user's name", &user)?;
        if user.contains(':') || user.starts_with('#') || user.trim() != user {
            return Err(CallError::bad_argument(
                "a user's name cannot hold ':', start with '#' or have space around it",
            ));
        }
        Ok(Self { file, user, owner: values::given(owner) })
    }

    fn hash_in<'a>(&self, line: &'a str) -> Option<&'a str> {
        line.trim_start_matches('\u{feff}').trim().strip_prefix(&self.user)?.strip_prefix(':')
    }

    fn hash(&self) -> Result<Option<String>> {
        Ok(text::read_or_empty(&self.file)?.lines().find_map(|line| self.hash_in(line)).map(String::from))
    }

    fn has(&self, probe: &Probe, password: &Password) -> Result<bool> {
        let Some(hash) = self.hash()? else { return Ok(false) };
        // htpasswd writes plain text, but cannot check it.
        if password.options.contains('p') {
            return Ok(hash == password.text);
        }
        let output = probe.inspect(&password.htpasswd("-iv").arg(&self.file).arg(&self.user))?;
        if REFUSALS.contains(&output.status) { Ok(false) } else { output.checked().map(|_| true) }
    }

    /// Says what it did, in the words of `htpasswd`.
    fn set(&self, host: &Host, password: &Password) -> Result<String> {
        let command = password.htpasswd(&format!("-in{}", password.options)).arg(&self.user);
        let line = host.inspect(&command)?.checked()?.text();
        let verb = if self.hash()?.is_some() { "Updating" } else { "Adding" };
        let mut access = Access::KEEP;
        if let Some(name) = self.owner.as_ref().filter(|_| !self.file.exists()) {
            let missing = || CallError::blocked(format_args!("the user {name} does not exist"));
            access = access.owned_by(&accounts::user(name).ok_or_else(missing)?);
        }
        let content = with_line(&text::read_or_empty(&self.file)?, &line, |old| self.hash_in(old).is_some());
        host.write_file(&self.file, text::encode(&content), access)?;
        Ok(format!("{verb} password for user {}", self.user))
    }

    /// Likewise.
    fn remove(&self, host: &Host) -> Result<String> {
        let old = text::read(&self.file)?;
        let new: String = text::lines(&old).into_iter().filter(|line| self.hash_in(line).is_none()).collect();
        if new == old {
            return Ok(format!("User {} not found", self.user));
        }
        host.write_file(&self.file, text::encode(&new), Access::KEEP)?;
        Ok(format!("Deleting password for user {}", self.user))
    }
}
