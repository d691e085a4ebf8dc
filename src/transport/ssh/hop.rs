//! One login, to a target or to a jump host: which client makes it, and how often it is tried.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::config::Config;
use super::failure::{Failure, Remedy};
use super::session::Session;
use super::settings::Settings;
use super::terminal::Terminal;
use super::{Client, builtin, deploy, openssh, options, timed_out};
use crate::config::values::Transport;
use crate::secret::Secret;
use crate::transport::error::{Result, TransportError};
use crate::transport::{Endpoint, HostKeyPolicy};

/// How many handshakes may be dropped in a row while no other host gets in either.
const FRUITLESS_ATTEMPTS: usize = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Hop<'a> {
    pub client: &'a Client,
    pub endpoint: &'a Endpoint,
    pub config: Arc<Config>,
    pub settings: Arc<Settings>,
    pub head_start: Option<builtin::HeadStart>,
    /// 0 for a target. It counts the jump hosts back from there.
    pub depth: usize,
    /// The built-in client has sent it in vain, so ssh must not add to the failures that lock an account.
    pub password_was_refused: AtomicBool,
}

impl<'a> Hop<'a> {
    pub async fn new(client: &'a Client, endpoint: &'a Endpoint, depth: usize) -> Result<Self> {
        let may_dial = endpoint.transport != Transport::OpenSsh && client.configs.leaves_the_way_alone(endpoint);
        let head_start = if may_dial { builtin::HeadStart::take(endpoint) } else { None };
        let config = client.configs.resolve(endpoint).await?;
        let settings = Arc::new(Settings::new(endpoint, &config)?);
        for option in options::never_honoured(&config) {
            client.warn_once(format!("brine cannot honour the ssh option {option}, and goes on without it"));
        }
        Ok(Self { client, endpoint, config, settings, head_start, depth, password_was_refused: false.into() })
    }

    pub async fn connect(&self) -> Result<Session> {
        let session = self.log_in().await?;
        self.client.logins.fetch_add(1, Ordering::Relaxed);
        if session.used_password && self.endpoint.deploy_key {
            self.within("installing the key", deploy::install_key(self, &session)).await?;
        }
        self.within("forwarding ports", session.forward_ports()).await?;
        Ok(session)
    }

    async fn log_in(&self) -> Result<Session> {
        let endpoint = self.endpoint;
        let is_own_needed = endpoint.needs_own_login || (endpoint.deploy_key && self.has_password());
        let may_borrow = endpoint.transport != Transport::BuiltIn && !is_own_needed;
        let mut notes = Vec::new();
        match if may_borrow { openssh::borrow_master(self).await } else { None } {
            Some(Ok(session)) => {
                self.report_choice("a way into an open ControlMaster");
                return Ok(session);
            }
            Some(Err(doubt)) => notes.push(doubt),
            None => {}
        }
        let error = match self.own_login().await {
            Ok(session) => return Ok(session),
            Err(error) => error,
        };
        if self.depth > 0 && matches!(error, TransportError::Login(_)) {
            notes.push("This is a jump host, which never gets the roster's passwd".into());
        }
        Err(notes.iter().fold(error, |error, note| error.followed_by(note)))
    }

    async fn own_login(&self) -> Result<Session> {
        let need = match self.endpoint.transport {
            Transport::OpenSsh => None,
            Transport::Auto if let Some(need) = self.need_in_settings().await => Some(need),
            Transport::Auto | Transport::BuiltIn => match self.with_built_in().await {
                Ok(session) => return Ok(session),
                Err(Failure { remedy: Some(Remedy::OpenSsh(need)), .. }) if self.may_hand_over() => Some(need),
                Err(failure) => return Err(self.without_remedy(failure)),
            },
        };
        if let Some(need) = need {
            self.report_choice(&need);
        }
        match self.with_retries(|| Box::pin(openssh::log_in(self))).await {
            Ok(session) => Ok(session),
            Err(failure) if self.password_was_refused.load(Ordering::Relaxed) => {
                Err(failure.error.followed_by("The password was refused too"))
            }
            Err(failure) => Err(failure.error),
        }
    }

    async fn with_built_in(&self) -> Result<Session, Failure> {
        for option in [options::for_openssh(self.endpoint, &self.config), options::dispensable(self.endpoint)].concat()
        {
            if option == "revokedhostkeys" && self.endpoint.host_keys != HostKeyPolicy::Ignore {
                let cause = "the built-in client cannot honour the ssh option RevokedHostKeys. Use `transport: auto`";
                return Err(TransportError::HostKey(cause.into()).into());
            }
            self.client.warn_once(format!(
                "the built-in client cannot honour the ssh option {option}; ssh does, with `transport: openssh`"
            ));
        }
        self.with_retries(|| builtin::log_in(self)).await
    }

    /// What the settings ask for and the built-in client lacks.
    async fn need_in_settings(&self) -> Option<String> {
        if let Some(option) = options::for_openssh(self.endpoint, &self.config).first() {
            return Some(format!("the ssh option {option}"));
        }
        if self.settings.algorithms.leaves_no_choice() {
            return Some("the algorithms that the ssh config allows".into());
        }
        (self.config.is_on("gssapidelegatecredentials") && self.may_use_kerberos().await).then(|| "Kerberos".into())
    }

    pub fn may_hand_over(&self) -> bool {
        self.endpoint.transport == Transport::Auto && *openssh::IS_INSTALLED
    }

    fn report_choice(&self, need: &str) {
        let place = self.settings.place();
        tracing::info!("{place}: using the system's ssh (transport: openssh), as the built-in client lacks {need}");
    }

    fn without_remedy(&self, failure: Failure) -> TransportError {
        let Some(Remedy::OpenSsh(need)) = failure.remedy else { return failure.error };
        let step = if *openssh::IS_INSTALLED { "set `transport: auto`" } else { "install the OpenSSH client" };
        failure.error.followed_by(&format!("The built-in client lacks {need}; {step}"))
    }

    /// Most systems turn Kerberos on in their ssh config, so it counts only for a user who has a ticket.
    pub async fn may_use_kerberos(&self) -> bool {
        let has_ticket = || async {
            let mut klist = tokio::process::Command::new("klist");
            let status = klist.arg("-s").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
            // Without klist, only trying tells.
            status.await.map_or(true, |status| status.success())
        };
        self.config.is_on("gssapiauthentication") && *self.client.has_kerberos_ticket.get_or_init(has_ticket).await
    }

    /// A busy server lets in a few at a time, so an attempt does not count while other hosts get in.
    async fn with_retries<F>(&self, attempt: impl Fn() -> F) -> Result<Session, Failure>
    where
        F: Future<Output = Result<Session, Failure>>,
    {
        let began = Instant::now();
        let mut pause = FIRST_PAUSE;
        let mut fruitless = 0;
        let mut logins = self.client.logins.load(Ordering::Relaxed);
        loop {
            let failure = match attempt().await {
                Err(failure) if failure.remedy == Some(Remedy::TryAgain) => failure,
                outcome => return outcome,
            };
            let logins_before = std::mem::replace(&mut logins, self.client.logins.load(Ordering::Relaxed));
            fruitless += usize::from(logins == logins_before);
            if fruitless == FRUITLESS_ATTEMPTS || began.elapsed() + pause > self.settings.timeout {
                let advice = "It did so at each try; check its MaxStartups, and whether it bans this machine";
                return Err(failure.error.followed_by(advice).into());
            }
            tracing::debug!("{}: {}; trying again", self.settings.place(), failure.error);
            // At random, or the whole burst would come back at once.
            tokio::time::sleep(pause.mul_f64(0.5 + fastrand::f64())).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Applies the host's timeout to one stage.
    pub async fn within<T, E>(&self, stage: &str, work: impl Future<Output = Result<T, E>>) -> Result<T, E>
    where
        E: From<TransportError>,
    {
        let done = self.client.terminal.timeout(self.settings.timeout, work).await;
        done.unwrap_or_else(|| Err(timed_out(&self.settings, stage).into()))
    }

    /// Where the user may be asked a question.
    pub fn terminal(&self) -> Option<&Terminal> {
        Some(&self.client.terminal).filter(|terminal| terminal.exists() && !self.settings.login.batch_mode)
    }

    /// The roster has no password for a jump host, so there the user is asked.
    pub async fn password(&self) -> Option<Secret> {
        if self.depth > 0 {
            return self.ask("Password:").await;
        }
        self.endpoint.password.clone().filter(|_| self.has_password())
    }

    pub fn has_password(&self) -> bool {
        self.endpoint.password.is_some() && !self.password_was_refused.load(Ordering::Relaxed)
    }

    pub async fn ask(&self, question: &str) -> Option<Secret> {
        self.terminal()?.ask(format!("({}) {question} ", self.settings.place())).await
    }

    /// Why a login stopped at a question.
    pub fn unanswered(&self, question: &str) -> String {
        format!("there is no answer to the host's question {:?}", self.endpoint.mask_passwords(question))
    }
}
