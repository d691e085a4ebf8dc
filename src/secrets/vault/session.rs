//! Requests with a token: the one that was given, or one from a login that all hosts of the run share.

use std::time::{Duration, Instant};

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, Result};
use parking_lot::Mutex;

use super::SecretPath;
use super::http::{Http, Reply};
use super::settings::{Auth, Settings};
use crate::secret::Secret;

/// The share of its life after which a token from a login is replaced.
const USEFUL_LIFE: f64 = 0.9;

pub struct Session {
    http: Http,
    auth: Auth,
    /// A login that failed is not tried again, which could lock the role out.
    login: Mutex<Option<Result<Login>>>,
}

#[derive(Clone)]
struct Login {
    token: Secret,
    began: Instant,
    /// `None` for a token that does not expire.
    life: Option<Duration>,
}

impl Session {
    pub fn new(settings: Settings) -> Result<Self> {
        Ok(Self { http: Http::new(settings.server)?, auth: settings.auth, login: Mutex::default() })
    }

    pub fn get(&self, route: &str) -> Result<Reply> {
        let token = self.token()?;
        let reply = self.http.get(route, &token)?;
        // `auth/token/lookup-self` reads like a secret.
        let data = reply.body.get("data").unwrap_or(&Value::None);
        if data.get("accessor").is_some() && data.get("id").is_some_and(|id| id == token.expose()) {
            return Err(CallError::failed("that path holds brine's own token, which it gives to no one"));
        }
        Ok(reply)
    }

    /// The error for a reply that is of no use, with the server's own words and the next step.
    pub fn refusal(&self, reply: &Reply) -> CallError {
        let advice = match reply.status {
            300..=399 => "brine follows no redirect, so name the active server or its load balancer",
            403 => "check that the token is valid, and that its policy allows the path",
            404 => "check the URL, the namespace and the mount",
            503 => "check that it is unsealed",
            _ => "check the URL, and the server's log",
        };
        self.refusal_with(reply, advice)
    }

    fn refusal_with(&self, reply: &Reply, advice: &str) -> CallError {
        let remarks = ["errors", "warnings"].into_iter().filter_map(|key| reply.body.get(key)?.as_list()).flatten();
        let mut said = remarks.map(|remark| format!(" {remark}")).collect::<String>();
        // A server may repeat what it was sent.
        for credential in self.auth.credentials() {
            said = said.replace(credential.expose(), "********");
        }
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        let said = if said.is_empty() { said } else { format!(" ({said})") };
        CallError::failed(format_args!("Vault at {} answered {}{said}; {advice}", self.http.url, reply.status))
    }

    fn token(&self) -> Result<Secret> {
        let (mount, role_id, secret_id) = match &self.auth {
            Auth::Token(token) => return Ok(token.clone()),
            Auth::AppRole { mount, role_id, secret_id } => (mount, role_id, secret_id),
        };
        let mut login = self.login.lock();
        login.take_if(|login| login.as_ref().is_ok_and(Login::is_stale));
        let login = login.get_or_insert_with(|| self.log_in(mount, role_id, secret_id.as_ref()));
        Ok(login.clone()?.token)
    }

    fn log_in(&self, mount: &SecretPath, role_id: &Secret, secret_id: Option<&Secret>) -> Result<Login> {
        let mut body: Dict = dict! { "role_id" => role_id.expose() };
        if let Some(secret_id) = secret_id {
            body.insert("secret_id", secret_id.expose());
        }
        let began = Instant::now();
        let reply = self.http.post(&format!("auth/{}/login", mount.escaped()), &body.into())?;
        let granted = |key| reply.body.get("auth").and_then(|auth| auth.get(key));
        let Some(token) = granted("client_token").and_then(Value::as_str) else {
            let advice = "check role_id, secret_id and approle_mount under vault:auth";
            return Err(self.refusal_with(&reply, advice).within("the AppRole login failed"));
        };
        let seconds = granted("lease_duration").and_then(Value::as_f64).filter(|seconds| *seconds > 0.0);
        let life = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds * USEFUL_LIFE).ok());
        Ok(Login { token: token.to_string().into(), began, life })
    }
}

impl Login {
    fn is_stale(&self) -> bool {
        self.life.is_some_and(|life| self.began.elapsed() > life)
    }
}

impl Auth {
    fn credentials(&self) -> Vec<&Secret> {
        let all = match self {
            Self::Token(token) => [Some(token), None],
            Self::AppRole { role_id, secret_id, .. } => [Some(role_id), secret_id.as_ref()],
        };
        all.into_iter().flatten().filter(|credential| !credential.expose().is_empty()).collect()
    }
}
