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

use super::keys::{KeyFile, read_certificate};
use super::settings::Settings;
use super::terminal::Terminal;
use super::{Client, Session};
use crate::transport::Endpoint;
use crate::transport::error::{Result, TransportError};

mod password;

/// Returns whether the login took a password. The roster has none for a jump host, so there the user is asked.
pub async fn log_in(client: &Client, session: &mut Session, endpoint: &Endpoint, is_jump: bool) -> Result<bool> {
    let settings = session.settings.clone();
    let terminal = Some(&client.terminal).filter(|terminal| terminal.exists() && !settings.login.batch_mode);
    let mut login = Login {
        client,
        session,
        endpoint,
        settings: &settings,
        terminal,
        may_ask_password: is_jump,
        offered: None,
        done: false,
        used_password: false,
        keys_sent: Vec::new(),
        tried: Vec::new(),
        obstacles: Vec::new(),
    };
    match login.run().await {
        Ok(()) if login.done => Ok(login.used_password),
        Err(error) if !login.session.handle.is_closed() => Err(error),
        _ => Err(login.failure()),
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
    client: &'a Client,
    session: &'a mut Session,
    endpoint: &'a Endpoint,
    settings: &'a Settings,
    terminal: Option<&'a Terminal>,
    may_ask_password: bool,
    /// The methods that the server takes next, once it has said so.
    offered: Option<MethodSet>,
    done: bool,
    used_password: bool,
    keys_sent: Vec<AgentIdentity>,
    tried: Vec<String>,
    /// Why something could not be tried.
    obstacles: Vec<String>,
}

impl Login<'_> {
    async fn run(&mut self) -> Result<()> {
        let mut steps = self.plan()?;
        if self.session.key_changed.load(Ordering::Relaxed) {
            self.obstacles.push("no password is sent to a host whose key has changed".into());
        }
        // A server that wants two methods offers the second only after the first, so a step waits its turn.
        while !self.done && !self.session.handle.is_closed() {
            let Some(index) = steps.iter().position(|step| self.allows(step.method())) else { break };
            if self.offered.is_none() && steps[index].method() != MethodKind::PublicKey {
                // A password goes only to a server that asks for one.
                let result = self.session.handle.authenticate_none(&self.settings.user).await?;
                self.note(result, None);
                continue;
            }
            match steps.remove(index) {
                Step::Key(file) => self.try_key_file(&file).await?,
                Step::Agent { named, with_others } => self.try_agent(&named, with_others).await?,
                Step::Password => self.try_password().await?,
                Step::Interactive => self.try_interactive().await?,
            }
        }
        Ok(())
    }

    fn plan(&mut self) -> Result<Vec<Step>> {
        let named = match &self.endpoint.key {
            Some(path) => vec![self.client.keys.load(path).map_err(TransportError::Login)?],
            None => self.load_existing(self.endpoint.default_key.as_slice()),
        };
        let configured = self.load_existing(&self.settings.login.identity_files);
        let all = [&named[..], &configured].concat();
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
        if self.endpoint.password.is_none() && self.terminal.is_some() {
            steps.extend([Step::Password, Step::Interactive]);
        }
        Ok(steps)
    }

    fn load_existing(&mut self, paths: &[PathBuf]) -> Vec<Arc<KeyFile>> {
        let mut files = Vec::new();
        for path in paths.iter().filter(|path| path.exists()) {
            match self.client.keys.load(path) {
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

        let key = match file.unlock(passphrase, self.terminal).await {
            Ok(key) => key,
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
        let _turn = self.client.agent_turns.acquire().await;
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
                let outcome = if partial_success { " (accepted, but not enough)" } else { "" };
                if let Some(label) = label {
                    self.tried.push(label + outcome);
                }
            }
        }
    }

    fn failure(&self) -> TransportError {
        let offered: Vec<&str> = self.offered.iter().flat_map(|methods| methods.iter().map(<&str>::from)).collect();
        let mut parts = vec![match self.tried.join(", ") {
            tried if tried.is_empty() => "permission denied".into(),
            tried => format!("permission denied for {tried}"),
        }];
        if !offered.is_empty() {
            parts.push(format!("the host takes {}", offered.join(", ")));
        }
        if let Some(words) = self.session.last_words.get() {
            parts.push(self.endpoint.mask_passwords(words));
        }
        for obstacle in &self.obstacles {
            if !parts.contains(obstacle) {
                parts.push(obstacle.clone());
            }
        }
        let advice = "Check the host's user, priv and passwd, or install a key with --key-deploy --askpass";
        TransportError::Login(format!("{}. {advice}", parts.join("; ")))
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
