//! Reads from the log of ssh how far it got and why it stopped, and says so in brine's words.
//!
//! Whether a login succeeded is for its exit status to say. A line that is not understood is shown as it is.

use std::path::Path;

use super::Answers;
use crate::transport::error::{Result, TransportError, printable};
use crate::transport::ssh::failure::{self, ChangedKey, Failure, Remedy};
use crate::transport::ssh::hop::Hop;
use crate::transport::ssh::settings::{Checking, Route};
use crate::transport::ssh::{Session, timed_out, trust};

const REVOKED: [&str; 2] = ["REVOKED HOST KEY", "revoked by file"];
const CHANGED: &str = "REMOTE HOST IDENTIFICATION HAS CHANGED";
/// The starts of the lines that `-v` adds, and of the frames around warnings.
const CHATTER: [&str; 7] =
    ["@", "debug", "OpenSSH_", "Authenticated ", "Transferred:", "Bytes per second", "Warning: Perm"];

pub struct Log(String);

impl Log {
    pub fn read(path: &Path) -> Self {
        Self(printable(&std::fs::read(path).unwrap_or_default()))
    }

    /// The methods of login that ssh has begun, in order.
    pub fn methods(&self) -> impl Iterator<Item = &str> {
        self.after("debug1: Next authentication method: ")
    }

    /// From version 8.5 on, ssh puts the user and the host before each.
    pub fn marks_servers_questions(&self) -> bool {
        let version = self.after("debug1: Local version string SSH-2.0-OpenSSH_").next().unwrap_or_default();
        let numbers = version.split(|c: char| !c.is_ascii_digit()).map_while(|number| number.parse::<u32>().ok());
        numbers.ge([8, 5])
    }

    /// The lines that ssh would have printed without `-v`.
    pub fn said(&self) -> Vec<&str> {
        self.0.lines().filter(|line| !line.is_empty() && !CHATTER.iter().any(|it| line.starts_with(it))).collect()
    }

    /// Why the master ended.
    pub fn last_words(&self) -> String {
        match self.said().last() {
            Some(last) if last.starts_with("Timeout, server") => failure::SILENT.into(),
            Some(last) => format!("ssh said: {last}"),
            None => "ssh has ended".into(),
        }
    }

    /// With `StrictHostKeyChecking=no`, ssh goes past a revoked key, and brine does not.
    pub fn check_host_key(&self, hop: &Hop) -> Result<()> {
        if self.has_any(&REVOKED) && hop.settings.host_keys.checking != Checking::Off {
            return Err(TransportError::HostKey(self.host_key_fault(hop)));
        }
        self.with_changed_key(hop, |changed| changed.warn());
        Ok(())
    }

    /// `stderr` is what a ProxyCommand printed, and ssh before it opened the log.
    pub fn failure(&self, hop: &Hop, answers: &Answers, stderr: &str, bastion: Option<&Session>) -> Failure {
        if self.has_any(&["Host key verification failed", REVOKED[0], REVOKED[1]]) {
            return TransportError::HostKey(self.host_key_fault(hop)).into();
        }
        if self.offered().is_some() {
            return self.denial(hop, answers).into();
        }
        if let Some(question) = answers.obstacles.first() {
            return Failure::from(TransportError::Connection(question.clone())).behind_proxy(stderr);
        }
        let failure = self.connection_failure(hop);
        match (&hop.settings.route, bastion) {
            (_, Some(bastion)) => bastion.behind_master(failure, stderr),
            (Route::Command(_), _) => failure.behind_proxy(stderr),
            _ if self.said().is_empty() => TransportError::Connection(format!("ssh failed: {stderr}")).into(),
            _ => failure,
        }
    }

    fn connection_failure(&self, hop: &Hop) -> Failure {
        let said = self.said().join("; ");
        let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let cause = if says(&["Connection refused"]) {
            failure::REFUSED.into()
        } else if says(&["timed out"]) {
            return timed_out(&hop.settings, "waiting for the host. Check that it is up and reachable").into();
        } else if says(&["Could not resolve"]) {
            format!("cannot resolve the name ({said}). Check the host in the roster")
        } else if says(&["invalid format", "invalid characters"]) {
            failure::NO_SSH_SERVER.into()
        } else if says(&["Connection closed", "Connection reset", "Broken pipe"]) && !says(&["Received disconnect"]) {
            let error = TransportError::Connection(failure::CLOSED.into());
            return Failure { error, remedy: Some(Remedy::TryAgain) };
        } else {
            format!("ssh said: {said}")
        };
        TransportError::Connection(cause).into()
    }

    fn denial(&self, hop: &Hop, answers: &Answers) -> TransportError {
        // A key's line is its path or its comment, its type, its fingerprint and remarks.
        let offers = self.after("debug1: Offering public key: ").filter_map(|line| line.split(" SHA256:").next());
        let keys = offers.map(|key| format!("the key {}", key.rsplit_once(' ').map_or(key, |(name, _type)| name)));
        let kerberos = self.methods().any(|method| method.starts_with("gssapi")).then(|| "Kerberos".into());
        let passwords = answers.password_methods.iter().map(|method| match method.as_str() {
            "password" => "the password".into(),
            _ => "the keyboard-interactive answers".into(),
        });
        let tried: Vec<String> = kerberos.into_iter().chain(keys).chain(passwords).collect();

        let mut notes = answers.obstacles.clone();
        if self.has_any(&[CHANGED]) {
            notes.push(failure::PASSWORD_WITHHELD.into());
        } else {
            let news = self.said().into_iter().filter(|line| !line.contains("Permission denied"));
            notes.extend(news.map(|line| hop.endpoint.mask_passwords(line)));
        }
        failure::denied(&tried, &Vec::from_iter(self.offered().unwrap_or_default().split_terminator(',')), &notes)
    }

    fn host_key_fault(&self, hop: &Hop) -> String {
        let key = self.host_key();
        if self.has_any(&REVOKED) {
            let entry = hop.client.trust.verifier(&hop.settings).ok().and_then(|known| known.revocation_of(&key));
            return entry.unwrap_or_else(|| format!("its host key {key}, or the authority that signed it, is revoked"));
        }
        let fault = self.with_changed_key(hop, |changed| changed.refusal()).unwrap_or_else(|| {
            if self.has_any(&["host key is known for"]) { failure::unknown_key(&key) } else { self.said().join("; ") }
        });
        let certificate_fault = match self.after("Certificate invalid: ").next() {
            Some(cause) if cause.contains("principal") => failure::OTHER_NAME,
            Some(_) => failure::OUT_OF_DATE,
            None if self.has_any(&["No matching CA found"]) => failure::UNKNOWN_AUTHORITY,
            None => return fault,
        };
        format!("its certificate {certificate_fault}, and {fault}")
    }

    fn with_changed_key<T>(&self, hop: &Hop, then: impl FnOnce(ChangedKey) -> T) -> Option<T> {
        let place = self.after("Offending ").find_map(|line| line.split_once(" key in "))?.1;
        let (file, line) = place.rsplit_once(':')?;
        let name = trust::name(&hop.settings);
        Some(then(ChangedKey { name: &name, key: &self.host_key(), file: Path::new(file), line: line.parse().ok()? }))
    }

    /// Its type and fingerprint.
    fn host_key(&self) -> String {
        let shown = self.after("debug1: Server host ").find_map(|line| line.split_once(": "));
        shown.and_then(|(_, key)| key.split(',').next()).unwrap_or_default().replace("-cert-v01@openssh.com", "")
    }

    fn offered(&self) -> Option<&str> {
        self.after("debug1: Authentications that can continue: ").last()
    }

    fn has_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.0.contains(text))
    }

    /// The rest of each line that starts so.
    fn after(&self, start: &'static str) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(start))
    }
}
