//! Running the bootstrap under sudo.

use super::Endpoint;
use super::error::{Result, TransportError};
use super::process::Exit;
use crate::secret::Secret;

pub struct Sudo<'a> {
    user: Option<&'a str>,
    password: Option<&'a Secret>,
    token: String,
    answered: bool,
}

impl<'a> Sudo<'a> {
    pub fn of(endpoint: &'a Endpoint, token: &str) -> Option<Self> {
        endpoint.sudo.then(|| Self {
            user: endpoint.sudo_user.as_deref().filter(|user| !user.is_empty()),
            password: endpoint.sudo_password.as_ref().or(endpoint.password.as_ref()),
            token: token.into(),
            answered: false,
        })
    }

    /// What goes before the command. `-H` keeps the shim out of the login user's home.
    pub fn words(&self) -> Vec<String> {
        // sudo prints `%%` as `%`, so a shell that echoes this command line does not show the prompt.
        let prompt = self.prompt().replace('%', "%%");
        let mut words = vec!["sudo", "-H"];
        if self.password.is_some() {
            words.extend(["-S", "-p", &prompt]);
        } else {
            words.push("-n");
        }
        if let Some(user) = self.user {
            words.extend(["-u", user]);
        }
        words.push("--");
        words.into_iter().map(String::from).collect()
    }

    pub fn prompt(&self) -> String {
        format!("[brine%{}]", self.token)
    }

    /// The line to send at the prompt. A second prompt means that the first answer was wrong.
    pub fn answer(&mut self) -> Result<String> {
        match self.password {
            Some(password) if !self.answered => {
                self.answered = true;
                Ok(format!("{}\n", password.expose()))
            }
            _ => Err(TransportError::Sudo("sudo refused the password. Check the host's passwd in the roster".into())),
        }
    }

    /// Why the command ended before the script started.
    pub fn explain(&self, exit: &Exit, said: &str) -> TransportError {
        let advice = if said.contains("tty") {
            "Set `tty: true` for this host"
        } else if *exit == Exit::Status(127) {
            "Install sudo on the host, or log in as root without it"
        } else if self.password.is_none() && said.contains("required") {
            "Give this host a passwd, or allow NOPASSWD in sudoers"
        } else {
            "Check that sudoers lets this user run /bin/sh"
        };
        TransportError::Sudo(format!("it {exit}: {}. {advice}", said.trim_end_matches('.')))
    }
}
