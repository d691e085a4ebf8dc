//! Running the bootstrap as another user: through sudo, doas or su.

use super::Endpoint;
use super::error::{Result, TransportError};
use super::process::{Exit, command_line};
use crate::config::values::BecomeMethod;
use crate::secret::Secret;

/// The Pythons that salt-ssh looks for, in its order. Its sudo ran the first by the path that it gives itself.
const PYTHONS: &str = "python3 python27 python2.7 python26 python2.6 python2 python /usr/libexec/platform-python";
/// Python ignores these two signals, which the shim and its commands must not inherit.
const BECOME_SHELL: &str = "import os, signal, sys; signal.signal(signal.SIGPIPE, signal.SIG_DFL); \
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])";
const SYSTEM_PATH: &str = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const MARK_START: &str = "[brine%";
/// What a shell exits with for a program that is not there.
const NOT_FOUND: Exit = Exit::Status(127);

/// One attempt.
pub struct Elevation<'a> {
    endpoint: &'a Endpoint,
    method: BecomeMethod,
    password: Option<&'a Secret>,
    /// sudo's prompt. doas and su have their own, so there it marks the start of what they print.
    mark: String,
    answered: bool,
    refusal: Option<Refusal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Refusal {
    NotInstalled,
    NeedsTerminal,
    WrongPassword,
    NotAllowed,
}

impl<'a> Elevation<'a> {
    pub fn of(endpoint: &'a Endpoint) -> Option<Self> {
        endpoint.sudo.then(|| Self {
            endpoint,
            method: endpoint.become_method.unwrap_or(BecomeMethod::Sudo),
            password: endpoint.sudo_password.as_ref().or(endpoint.password.as_ref()),
            // Random, so that no other output can pass for it.
            mark: format!("{MARK_START}{:016x}]", fastrand::u64(..)),
            answered: false,
            refusal: None,
        })
    }

    /// What else may work, now that this was refused. A password that was refused is not sent again.
    pub fn fallback(self) -> Option<Self> {
        let (method, password) = match (self.method, self.refusal?) {
            (BecomeMethod::Sudo, Refusal::NotAllowed) => (BecomeMethod::SudoPython, self.password),
            (BecomeMethod::Sudo, Refusal::WrongPassword) => (BecomeMethod::SudoPython, None),
            (BecomeMethod::Sudo, Refusal::NotInstalled) if self.endpoint.become_method.is_none() => {
                (BecomeMethod::Doas, self.password)
            }
            _ => return None,
        };
        Some(Self { method, password, answered: false, refusal: None, ..self })
    }

    /// Whether this fallback's failure says more than that of the first attempt.
    pub fn has_better_explanation(&self) -> bool {
        self.method == BecomeMethod::Doas && self.refusal != Some(Refusal::NotInstalled)
    }

    pub fn tool(&self) -> &'static str {
        match self.method {
            BecomeMethod::Sudo | BecomeMethod::SudoPython => "sudo",
            BecomeMethod::Doas => "doas",
            BecomeMethod::Su => "su",
        }
    }

    pub fn mark(&self) -> &str {
        &self.mark
    }

    pub fn has_own_prompt(&self) -> bool {
        matches!(self.method, BecomeMethod::Doas | BecomeMethod::Su)
    }

    /// doas, and most kinds of su, read a password only from a terminal.
    pub fn needs_terminal(&self) -> bool {
        self.has_own_prompt() && self.password.is_some()
    }

    /// The words that run `command` as the other user.
    pub fn around(&self, command: Vec<String>, has_terminal: bool) -> Result<Vec<String>> {
        // sudo and printf print `%%` as `%`, so a shell that echoes this command line does not show the mark.
        let mark = self.mark.replace('%', "%%");
        let marked = ["/bin/sh", "-c", r#"printf "$0" >&2; echo >&2; exec "$@""#, &mark];
        let (words, command) = match self.method {
            BecomeMethod::Sudo => (self.sudo(&mark), command),
            BecomeMethod::SudoPython => return Ok([self.through_python(&mark), command].concat()),
            BecomeMethod::Doas => {
                let never_ask: &[&str] = if self.password.is_some() && has_terminal { &[] } else { &["-n"] };
                ([&marked[..], &["doas"], never_ask, &["-u", self.user(), "--"]].concat(), command)
            }
            // su keeps a PATH that lacks the sbin folders. With `-l`, a profile could ask what looks like its prompt.
            BecomeMethod::Su => {
                let line = command_line(["env", SYSTEM_PATH].into_iter().chain(command.iter().map(String::as_str)))?;
                ([&marked[..], &["su", "-s", "/bin/sh", "-c"]].concat(), vec![line, self.user().into()])
            }
        };
        Ok(words.into_iter().map(String::from).chain(command).collect())
    }

    /// `-H` keeps the shim out of the login user's home.
    fn sudo<'w>(&'w self, prompt: &'w str) -> Vec<&'w str> {
        let mut words = vec!["sudo", "-H"];
        if self.password.is_some() {
            words.extend(["-S", "-p", prompt]);
        } else {
            words.push("-n");
        }
        if let Some(user) = &self.endpoint.sudo_user {
            words.extend(["-u", user]);
        }
        words.push("--");
        words
    }

    fn through_python(&self, prompt: &str) -> Vec<String> {
        let written = self.endpoint.set_path.as_deref().unwrap_or("$PATH");
        let path = Vec::from_iter(written.split("$PATH").map(shell_words::quote)).join(r#""$PATH""#);
        let sudo = shell_words::join(self.sudo(prompt));
        let find = format!(r#"PATH={path}; "$name" -c "import sys; print(sys.executable)" </dev/null 2>/dev/null"#);
        let script = format!(
            r#"for name in {PYTHONS}; do python=$({find}) && exec {sudo} "$python" -c "$0" "$@"; done; echo no Python >&2; exit 1"#
        );
        ["/bin/sh", "-c", &script, BECOME_SHELL].map(String::from).into()
    }

    fn user(&self) -> &str {
        self.endpoint.sudo_user.as_deref().unwrap_or("root")
    }

    /// The line to send at the prompt. A second prompt means that the first answer was wrong.
    pub fn answer(&mut self) -> Result<String> {
        match self.password {
            Some(password) if !self.answered => {
                self.answered = true;
                Ok(format!("{}\n", password.expose()))
            }
            Some(_) => Err(self.wrong_password()),
            None => Err(self.error(format!("it asks for a password. Give this host a {}", self.password_key()))),
        }
    }

    /// Why the command ended before the script started.
    pub fn explain(&mut self, exit: &Exit, said: &str) -> TransportError {
        let (tool, user) = (self.tool(), self.user());
        let rule = match self.method {
            BecomeMethod::Sudo => format!("sudoers must let this user run /bin/sh as {user}"),
            BecomeMethod::SudoPython => format!("sudoers must let this user run python3, by its full path, as {user}"),
            BecomeMethod::Doas => format!("doas.conf must permit this user to run /bin/sh as {user}"),
            BecomeMethod::Su => format!("this user must be allowed to su to {user}"),
        };
        let (refusal, advice) = if ["have a tty", "tty is required", "a terminal"].iter().any(|it| said.contains(it)) {
            (Refusal::NeedsTerminal, "Set `tty: true` for this host or give --tty, and check sshd's PermitTTY".into())
        } else if *exit == NOT_FOUND {
            (Refusal::NotInstalled, format!("Install {tool} on the host, or choose another become_method"))
        } else if self.password.is_none() && self.method != BecomeMethod::Su {
            let without = if self.method == BecomeMethod::Doas { "nopass" } else { "NOPASSWD" };
            (Refusal::NotAllowed, format!("Give this host a passwd, or allow {without}; {rule}"))
        } else if self.answered && !said.contains("/bin/sh") {
            // In any language, sudo quotes a command that it does not allow.
            (Refusal::WrongPassword, format!("Check the host's {}; {rule}", self.password_key()))
        } else {
            (Refusal::NotAllowed, format!("For brine, {rule}"))
        };
        self.refusal = Some(refusal);
        self.error(format!("it {exit}: {}. {advice}", said.trim_end_matches('.')))
    }

    fn wrong_password(&mut self) -> TransportError {
        self.refusal = Some(Refusal::WrongPassword);
        self.error(format!(
            "{} refused the password. Check the host's {} in the roster",
            self.tool(),
            self.password_key()
        ))
    }

    /// su wants the password of the user that it becomes.
    fn password_key(&self) -> &'static str {
        if self.endpoint.sudo_password.is_some() || self.method == BecomeMethod::Su { "sudo_passwd" } else { "passwd" }
    }

    fn error(&self, cause: String) -> TransportError {
        TransportError::Sudo { tool: self.tool(), cause }
    }
}

/// Takes away the last line of `output` if it is the prompt of doas or su. In any language, that ends in a colon.
pub fn take_prompt(output: &mut Vec<u8>) -> bool {
    let start = output.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    let line = String::from_utf8_lossy(&output[start..]);
    // These write a message in pieces. The shell that starts the tool has the mark for its name.
    let is_message = ["su:", "doas:", "brine-boot:", MARK_START].iter().any(|name| line.starts_with(name));
    let is_prompt = line.trim_end().ends_with([':', '：']) && !is_message;
    if is_prompt {
        output.truncate(start);
    }
    is_prompt
}

#[cfg(test)]
mod tests {
    use super::take_prompt;

    #[test]
    fn the_first_piece_of_a_message_is_no_prompt() {
        for piece in ["[brine%%00000000000000ff]: 1: ", "[brine%%00000000000000ff]: 1: exec: ", "su: ", "doas: "] {
            assert!(!take_prompt(&mut piece.into()), "{piece}");
        }
        for prompt in ["Password: ", "Mot de passe : ", "\rdoas (ann@web1) password: "] {
            assert!(take_prompt(&mut prompt.into()), "{prompt}");
        }
    }
}
