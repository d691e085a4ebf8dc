//! Logs in with the keys, agent and password that there are.
//!
//! A server allows only a few failures, so what the roster names comes first, and whatever needs
//! a question comes last.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use russh::client::AuthResult;
use russh::keys::agent::AgentIdentity;
use russh::keys::agent::client::AgentClient;
use russh::keys::{Certificate, HashAlg, PrivateKeyWithHashAlg, PublicKey};
use russh::{MethodKind, MethodSet};
use tokio::net::UnixStream;

use super::Session;
use crate::transport::Endpoint;
use crate::transport::error::{Result, TransportError};
use crate::transport::ssh::failure::{self, Failure, Remedy};
use crate::transport::ssh::hop::Hop;
use crate::transport::ssh::keys::{KeyFile, Unlocked, read_certificate};
use crate::transport::ssh::options;
use crate::transport::ssh::settings::Settings;

mod password;

/// Returns whether the login took a password.
pub async fn log_in(hop: &Hop<'_>, session: &mut Session) -> Result<bool, Failure> {
    let mut login = Login {
        hop,
        session,
        endpoint: hop.endpoint,
        settings: &hop.settings,
        offered: None,
        done: false,
        is_partly_in: false,
        used_password: false,
        keys_sent: Vec::new(),
        tried: Vec::new(),
        obstacles: Vec::new(),
        foreign_key: None,
    };
    match login.run().await {
        Ok(()) if login.done => Ok(login.used_password),
        Err(error) if login.session.is_open() => Err(error.into()),
        _ => Err(login.failure().await),
    }
}

enum Step {
    Key(Arc<KeyFile>),
    /// The agent's keys that these files name, and then perhaps its others.
    Agent {
        named: Vec<Arc<KeyFile>>,
        with_others: bool,
    },
    Password,
    Interactive,
}

struct Login<'a> {
    hop: &'a Hop<'a>,
    session: &'a mut Session,
    endpoint: &'a Endpoint,
    settings: &'a Settings,
    /// The methods that the server takes next, once it has said so.
    offered: Option<MethodSet>,
    done: bool,
    /// The server has accepted one of several methods that it demands.
    is_partly_in: bool,
    used_password: bool,
    keys_sent: Vec<AgentIdentity>,
    tried: Vec<String>,
    /// Why something could not be tried.
    obstacles: Vec<String>,
    /// One that only the system's ssh can use.
    foreign_key: Option<PathBuf>,
}

impl Login<'_> {
    async fn run(&mut self) -> Result<()> {
        let mut steps = self.plan()?;
        if self.session.key_changed.load(Ordering::Relaxed) {
            self.obstacles.push(failure::PASSWORD_WITHHELD.into());
        }
        // A server that wants two methods offers the second only after the first, so a step waits its turn.
        while !self.done && self.session.is_open() {
            let next = steps.iter().position(|step| self.allows(step.method()));
            if self.offered.is_none() && next.is_none_or(|index| steps[index].method() != MethodKind::PublicKey) {
                // A password goes only to a server that asks for one. Some servers ask for nothing.
                let result = self.session.handle.authenticate_none(&self.settings.user).await?;
                self.note(result, None);
                continue;
            }
            let Some(index) = next else { break };
            // Where ssh has another way in, that goes before a question to the user.
            let is_question = steps[index].method() != MethodKind::PublicKey && self.endpoint.password.is_none();
            if is_question && self.hop.may_hand_over() && self.need().await.is_some() {
                break;
            }
            match &steps[index] {
                Step::Key(file) => self.try_key_file(file).await?,
                Step::Agent { named, with_others } => self.try_agent(named, *with_others).await?,
                Step::Password => self.try_password().await?,
                Step::Interactive => self.try_interactive().await?,
            }
            // The first key is sent unasked, perhaps to a server that takes keys only after a password.
            if steps[index].method() == MethodKind::PublicKey && !self.allows(MethodKind::PublicKey) {
                self.keys_sent.clear();
            } else {
                steps.remove(index);
            }
        }
        Ok(())
    }

    fn plan(&mut self) -> Result<Vec<Step>> {
        let named = match &self.settings.login.key {
            Some(path) => vec![self.hop.client.keys.load(path).map_err(TransportError::Login)?],
            None => self.load_existing(self.endpoint.default_key.iter()),
        };
        let configured = self.load_existing(self.settings.login.identities.iter().map(|identity| &identity.path));
        let all = [&named[..], &configured].concat();
        self.foreign_key = all.iter().find(|file| file.is_foreign()).map(|file| file.path.clone());
        let has_passphrase = self.endpoint.key_password.is_some();

        let mut steps = Vec::new();
        for file in named {
            if file.is_plain() || has_passphrase {
                steps.push(Step::Key(file));
            }
        }
        if self.endpoint.password.is_some() {
            steps.extend([Step::Password, Step::Interactive]);
        }
        for file in configured {
            if file.is_plain() {
                steps.push(Step::Key(file));
            }
        }
        steps.push(Step::Agent { named: all.clone(), with_others: !self.settings.login.identities_only });

        // What is left may need a question.
        for file in all {
            if !file.is_plain() {
                steps.push(Step::Key(file));
            }
        }
        if self.endpoint.password.is_none() && self.hop.terminal().is_some() {
            steps.extend([Step::Password, Step::Interactive]);
        }
        Ok(steps)
    }

    fn load_existing<'p>(&mut self, paths: impl Iterator<Item = &'p PathBuf>) -> Vec<Arc<KeyFile>> {
        let mut files = Vec::new();
        for path in paths.filter(|path| path.exists()) {
            match self.hop.client.keys.load(path) {
                Ok(file) => files.push(file),
                Err(cause) => self.obstacles.push(cause),
            }
        }
        files
    }

    fn allows(&self, method: MethodKind) -> bool {
        !self.done
            && (method == MethodKind::PublicKey || !self.session.key_changed.load(Ordering::Relaxed))
            && self.settings.login.methods.contains(&method)
            && self.offered.as_ref().is_none_or(|offered| offered.contains(&method))
    }

    async fn try_key_file(&mut self, file: &KeyFile) -> Result<()> {
        if file.is_foreign() {
            return Ok(());
        }
        let certificates = self.certificates(file);
        let passphrase = self.endpoint.key_password.as_ref();
        let label = format!("the key {}", file.path.display());
        if certificates.is_empty()
            && let Some(public) = &file.public
        {
            if self.was_sent(&public.clone().into()) {
                return Ok(());
            }
            if !file.is_plain() && passphrase.is_none() && !self.would_accept(public, &label).await? {
                return Ok(());
            }
        }

        let key = match file.unlock(passphrase, self.hop.terminal()).await {
            Ok(Unlocked { key: Some(key), .. }) => key,
            Ok(_) => {
                self.foreign_key = Some(file.path.clone());
                return Ok(());
            }
            Err(cause) => {
                self.obstacles.push(cause);
                return Ok(());
            }
        };
        let key = PrivateKeyWithHashAlg::new(key.clone(), self.rsa_hash(key.public_key()).await?);

        for certificate in certificates {
            if self.allows(MethodKind::PublicKey) {
                let handle = &mut self.session.handle;
                let result = handle.authenticate_openssh_cert(&self.settings.user, key.clone(), certificate).await?;
                self.note(result, Some(format!("the certificate of {label}")));
            }
        }
        if self.allows(MethodKind::PublicKey) {
            self.keys_sent.push(key.public_key().clone().into());
            // Signing at once saves the round trip that asks whether the key would do.
            let result = self.session.handle.authenticate_publickey_direct(&self.settings.user, key).await?;
            self.note(result, Some(label));
        }
        Ok(())
    }

    fn certificates(&self, file: &KeyFile) -> Vec<Certificate> {
        let configured = self.settings.login.certificate_files.iter().filter_map(|path| read_certificate(path));
        let fits = |signed: &Certificate| file.public.as_ref().is_some_and(|key| key.key_data() == signed.public_key());
        configured.filter(fits).chain(file.certificate.clone()).collect()
    }

    /// Asks the server about a key without signing, so that the user types no passphrase in vain.
    async fn would_accept(&mut self, key: &PublicKey, label: &str) -> Result<bool> {
        let hash = self.rsa_hash(key).await?;
        let handle = &mut self.session.handle;
        let asked = handle.authenticate_publickey_with(&self.settings.user, key.clone(), hash, &mut NoSigner).await;
        let Ok(refusal) = asked else { return Ok(true) };
        self.note(refusal, Some(label.into()));
        Ok(false)
    }

    async fn try_agent(&mut self, files: &[Arc<KeyFile>], with_others: bool) -> Result<()> {
        let _turn = self.hop.client.agent_turns.acquire().await;
        let Some((mut agent, mut identities)) = self.open_agent().await else { return Ok(()) };
        let is_named = |identity: &AgentIdentity| {
            files.iter().flat_map(|file| &file.public).any(|key| key.key_data() == identity.public_key().key_data())
        };
        identities.retain(|identity| (with_others || is_named(identity)) && !self.was_sent(identity));
        identities.sort_by_key(|identity| !is_named(identity));

        for identity in identities {
            if !self.allows(MethodKind::PublicKey) {
                break;
            }
            let label = format!("the agent's key {}", identity.public_key().fingerprint(HashAlg::Sha256));
            let hash = self.rsa_hash(&identity.public_key()).await?;
            let handle = &mut self.session.handle;
            let user = &self.settings.user;
            let result = match identity.clone() {
                AgentIdentity::PublicKey { key, .. } => {
                    handle.authenticate_publickey_with(user, key, hash, &mut agent).await
                }
                AgentIdentity::Certificate { certificate, .. } => {
                    handle.authenticate_certificate_with(user, certificate, hash, &mut agent).await
                }
            };
            match result {
                Ok(result) => {
                    self.keys_sent.push(identity);
                    self.note(result, Some(label));
                }
                Err(error) => self.obstacles.push(format!("{label} did not sign: {error}")),
            }
        }
        Ok(())
    }

    async fn open_agent(&mut self) -> Option<(AgentClient<UnixStream>, Vec<AgentIdentity>)> {
        let socket = self.settings.login.agent.as_ref()?;
        let open = async {
            let mut agent = AgentClient::connect_uds(socket).await?;
            agent.request_identities().await.map(|identities| (agent, identities))
        };
        match open.await {
            Ok(opened) => Some(opened),
            Err(error) => {
                self.obstacles.push(format!("the agent at {} failed: {error}", socket.display()));
                None
            }
        }
    }

    fn was_sent(&self, identity: &AgentIdentity) -> bool {
        let is_key = |identity: &AgentIdentity| matches!(identity, AgentIdentity::PublicKey { .. });
        let same =
            |sent: &AgentIdentity| is_key(sent) && sent.public_key().key_data() == identity.public_key().key_data();
        is_key(identity) && self.keys_sent.iter().any(same)
    }

    /// Servers refuse RSA with SHA-1, unless they are too old to say what they take.
    async fn rsa_hash(&self, key: &PublicKey) -> Result<Option<HashAlg>> {
        Ok(if key.algorithm().is_rsa() { self.session.handle.best_supported_rsa_hash().await?.flatten() } else { None })
    }

    /// Takes in the server's answer. `label` names what was tried, for the message if all fails.
    fn note(&mut self, result: AuthResult, label: Option<String>) {
        match result {
            AuthResult::Success => self.done = true,
            AuthResult::Failure { remaining_methods, partial_success } => {
                self.offered = Some(remaining_methods);
                self.is_partly_in |= partial_success;
                let outcome = if partial_success { " (accepted, but not enough)" } else { "" };
                if let Some(label) = label {
                    self.tried.push(label + outcome);
                }
            }
        }
    }

    /// What may get in where this login does not, and only the system's ssh has.
    async fn need(&self) -> Option<String> {
        let takes = |method| self.offered.as_ref().is_some_and(|offered| offered.contains(&method));
        if takes(MethodKind::GssapiWithMic) && self.hop.may_use_kerberos().await {
            return Some("Kerberos".into());
        }
        match &self.foreign_key {
            Some(key) if takes(MethodKind::PublicKey) => Some(format!("the kind of the key {}", key.display())),
            _ => options::dispensable(self.endpoint).first().map(|option| format!("the ssh option {option}")),
        }
    }

    async fn failure(&self) -> Failure {
        let last_words = self.session.last_words.get();
        if let Some(failure @ Failure { remedy: Some(Remedy::OpenSsh(_)), .. }) = last_words {
            return failure.clone();
        }
        self.hop.password_was_refused.store(self.used_password && !self.is_partly_in, Ordering::Relaxed);
        let offered: Vec<&str> = self.offered.iter().flat_map(|methods| methods.iter().map(<&str>::from)).collect();
        let ending = last_words.map(|failure| self.endpoint.mask_passwords(&failure.error.to_string()));
        let notes: Vec<String> = ending.into_iter().chain(self.obstacles.clone()).collect();
        Failure {
            error: failure::denied(&self.tried, &offered, &notes),
            remedy: self.need().await.map(Remedy::OpenSsh),
        }
    }
}

impl Step {
    fn method(&self) -> MethodKind {
        match self {
            Self::Key(_) | Self::Agent { .. } => MethodKind::PublicKey,
            Self::Password => MethodKind::Password,
            Self::Interactive => MethodKind::KeyboardInteractive,
        }
    }
}

/// Gives up when the server asks for a signature, which shows that it knows the key.
struct NoSigner;

impl russh::Signer for NoSigner {
    type Error = russh::SendError;

    async fn auth_sign(&mut self, _: &AgentIdentity, _: Option<HashAlg>, _: Vec<u8>) -> Result<Vec<u8>, Self::Error> {
        Err(russh::SendError {})
    }
}
