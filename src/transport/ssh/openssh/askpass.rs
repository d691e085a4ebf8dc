//! Answers the questions of ssh. It runs brine as its `SSH_ASKPASS`, which passes each one on over a private socket.
//! So no secret is in a command line, the environment or a file.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};

use super::{Folder, Log};
use crate::secret::Secret;
use crate::transport::error::printable;
use crate::transport::ssh::hop::Hop;
use crate::transport::ssh::keys::Unlocked;
use crate::transport::ssh::terminal::asks_for_password;

/// The name under which brine is that program.
pub const ASKPASS: &str = "brine-askpass";
const SOCKET: &str = "ask";

/// The program. Its socket lies beside the link through which it was started.
pub fn askpass_main() -> ExitCode {
    let mut words = std::env::args_os();
    let socket = PathBuf::from(words.next().unwrap_or_default()).with_file_name(SOCKET);
    let question = words.next().unwrap_or_default();
    let kind = std::env::var("SSH_ASKPASS_PROMPT").unwrap_or_default();
    let ask = || {
        let mut stream = std::os::unix::net::UnixStream::connect(socket)?;
        write!(stream, "{kind}\n{}", question.to_string_lossy())?;
        stream.shutdown(std::net::Shutdown::Write)?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer)?;
        io::stdout().write_all(&answer)?;
        io::Result::Ok(!answer.is_empty())
    };
    if ask().unwrap_or(false) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The controller's side, for one login.
pub struct Answers<'a> {
    hop: &'a Hop<'a>,
    listener: UnixListener,
    program: PathBuf,
    log: PathBuf,
    /// It stays open, so that ssh keeps waiting until it is ended.
    unanswered: Option<UnixStream>,
    /// The methods that got the password. Each gets it once, so it can never become a "new password".
    pub password_methods: Vec<String>,
    /// Why something had no answer.
    pub obstacles: Vec<String>,
}

enum Answer {
    Text(Secret),
    /// ssh goes on to its next key.
    Nothing,
    /// ssh would send the server an empty answer, which counts as a failed login there.
    GiveUp,
}

impl<'a> Answers<'a> {
    pub fn new(hop: &'a Hop<'a>, folder: &Folder) -> io::Result<Self> {
        let program = folder.0.path().join(ASKPASS);
        std::os::unix::fs::symlink(std::env::current_exe()?, &program)?;
        let listener = UnixListener::bind(program.with_file_name(SOCKET))?;
        Ok(Self {
            hop,
            listener,
            program,
            log: folder.log(),
            unanswered: None,
            password_methods: Vec::new(),
            obstacles: Vec::new(),
        })
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn has_sent_password(&self) -> bool {
        !self.password_methods.is_empty()
    }

    /// Returns only where the login must be given up.
    pub async fn give(&mut self) {
        while let Ok((mut stream, _)) = self.listener.accept().await {
            let mut message = String::new();
            stream.read_to_string(&mut message).await.ok();
            let (kind, question) = message.split_once('\n').unwrap_or_default();
            match self.answer(kind, &printable(question.as_bytes())).await {
                Answer::Text(text) => drop(stream.write_all(format!("{}\n", text.expose()).as_bytes()).await),
                Answer::Nothing => {}
                Answer::GiveUp => {
                    self.unanswered = Some(stream);
                    return;
                }
            }
        }
    }

    async fn answer(&mut self, kind: &str, question: &str) -> Answer {
        // Such as "Confirm user presence for key ...".
        if kind == "none" {
            tracing::warn!("{}: {question}", self.hop.settings.place());
            return Answer::Nothing;
        }
        // Before ssh has begun a method, the question is from a ProxyCommand's ssh, and gets nothing of the roster's.
        let log = Log::read(&self.log);
        let method = log.methods().last().unwrap_or_default();
        // A server can word its own question like that for a passphrase.
        let server_has_asked = log.methods().any(|begun| begun == "keyboard-interactive");
        let may_be_servers = method != "publickey" || (server_has_asked && !log.marks_servers_questions());
        let key = question.strip_prefix("Enter passphrase for key '").and_then(|rest| rest.strip_suffix("':"));
        if let Some(key) = key.filter(|_| !may_be_servers) {
            return self.passphrase(key).await;
        }

        // ssh puts "(USER@HOST)" before a server's question.
        let question = question.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(question, |it| it.1);
        let is_password = method == "password" || (method == "keyboard-interactive" && asks_for_password(question));
        let answer = if is_password && !self.password_methods.iter().any(|used| used == method) {
            self.password_methods.push(method.into());
            self.hop.password().await
        } else {
            self.hop.ask(question).await
        };
        answer.map(Answer::Text).unwrap_or_else(|| {
            self.obstacles.push(self.hop.unanswered(question));
            if method == "publickey" || key.is_some() { Answer::Nothing } else { Answer::GiveUp }
        })
    }

    /// `shown` is a key's path, of which ssh shows only the first 100 bytes.
    async fn passphrase(&mut self, shown: &str) -> Answer {
        let (endpoint, login) = (self.hop.endpoint, &self.hop.settings.login);
        let mut named = login.key.iter().chain(&endpoint.default_key).chain(login.identities.iter().map(|it| &it.path));
        let whole = named.find(|path| shown.len() == 100 && path.to_string_lossy().starts_with(shown));
        let unlock = async {
            let file = self.hop.client.keys.load(whole.map_or(Path::new(shown), PathBuf::as_path))?;
            file.unlock(endpoint.key_password.as_ref(), self.hop.terminal()).await
        };
        match unlock.await {
            Ok(Unlocked { key, passphrase }) => {
                if key.is_none() {
                    self.obstacles.push(format!("the passphrase for the key {shown} may be wrong"));
                }
                passphrase.map_or(Answer::Nothing, Answer::Text)
            }
            Err(cause) => {
                self.obstacles.push(cause);
                Answer::Nothing
            }
        }
    }
}
