//! The master config's `vault` block, in Salt's current form or its old flat one, and the environment where it is silent.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use brine_data::{Dict, Value, traverse};
use brine_wire::{CallError, Context, FromArg, Result, fail};

use super::SecretPath;
use crate::secret::Secret;
use crate::secrets::sdb;
use crate::user_file;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// Gives what an `sdb://` reference stands for, and any other value as it is.
pub type Resolve<'a> = &'a dyn Fn(&Value) -> Result<Value>;

pub struct Settings {
    pub server: Server,
    pub auth: Auth,
}

pub struct Server {
    pub url: String,
    pub namespace: Option<String>,
    pub trust: Trust,
    pub connect_timeout: Duration,
    pub read_timeout: Duration,
}

/// Whose word for the server's certificate counts.
pub enum Trust {
    System,
    /// A PEM file, or a folder of them.
    Path(PathBuf),
    Pem(String),
    Anyone,
}

pub enum Auth {
    Token(Secret),
    AppRole { mount: SecretPath, role_id: Secret, secret_id: Option<Secret> },
}

impl Settings {
    pub fn read(block: &Value, resolve: Resolve<'_>) -> Result<Self> {
        let block = Option::<Dict>::from_arg(block.clone()).context(|| "it must be")?.unwrap_or_default();
        // One store's token must not go to the other's address, where the environment has both.
        let is_bao = env::var_os("BAO_ADDR").is_some() && env::var_os("VAULT_ADDR").is_none();
        let prefixes = if is_bao { ["BAO", "VAULT"] } else { ["VAULT", "BAO"] };
        let reader = Reader { block, resolve, prefixes };
        Ok(Self { server: reader.server()?, auth: reader.auth()? })
    }
}

struct Reader<'a> {
    block: Dict,
    resolve: Resolve<'a>,
    /// Of the variables, from the one that wins.
    prefixes: [&'static str; 2],
}

impl Reader<'_> {
    fn server(&self) -> Result<Server> {
        let Some(url) = self.text_or_variable(&self.server_key("url"), "ADDR")? else {
            fail!("no server is named; set vault:server:url in the master config, or VAULT_ADDR");
        };
        if !url.starts_with("https://") && !url.starts_with("http://") || url.contains(['@', '?', '#']) {
            fail!("the server's URL must be like https://vault.example.com:8200, with no login or query");
        }
        Ok(Server {
            url: url.trim_end_matches('/').into(),
            namespace: self.text_or_variable(&self.server_key("namespace"), "NAMESPACE")?,
            trust: self.trust()?,
            connect_timeout: self.seconds("client:connect_timeout")?.unwrap_or(CONNECT_TIMEOUT),
            read_timeout: self.seconds("client:read_timeout")?.unwrap_or(READ_TIMEOUT),
        })
    }

    /// As in Salt, the old form wins.
    fn server_key(&self, name: &str) -> String {
        if self.block.get(name).is_some_and(|value| !value.is_none()) { name.into() } else { format!("server:{name}") }
    }

    fn trust(&self) -> Result<Trust> {
        let key = self.server_key("verify");
        let written = self.value(&key)?;
        let given = String::from_arg(written.clone().unwrap_or("".into())).context(|| format!("{key} must be"))?;
        match given.to_lowercase().as_str() {
            "false" => return Ok(Trust::Anyone),
            "" | "true" | "default" => {}
            _ if given.contains("-----BEGIN") => return Ok(Trust::Pem(given)),
            _ => return Ok(Trust::Path(user_file::expand_home(&given))),
        }
        let skips =
            self.variable("SKIP_VERIFY")?.is_some_and(|word| matches!(&*word.to_lowercase(), "1" | "t" | "true"));
        if skips && written.is_none() {
            return Ok(Trust::Anyone);
        }
        let path = self.variable("CACERT")?.or(self.variable("CAPATH")?);
        Ok(path.map_or(Trust::System, |path| Trust::Path(path.into())))
    }

    fn auth(&self) -> Result<Auth> {
        let has = |key| traverse::get(&self.block, key, ":").is_some_and(Value::is_truthy);
        let implied = if has("auth:role_id") && !has("auth:token") { "approle" } else { "token" };
        match self.text("auth:method")?.as_deref().unwrap_or(implied) {
            "token" => match self.text_or_variable("auth:token", "TOKEN")? {
                Some(token) => Ok(Auth::Token(token.into())),
                None => fail!("there is no token; set vault:auth:token in the master config, or VAULT_TOKEN"),
            },
            "approle" => Ok(Auth::AppRole {
                mount: SecretPath::new(self.text("auth:approle_mount")?.as_deref().unwrap_or("approle"))?,
                role_id: self.text("auth:role_id")?.context(|| "the method approle needs auth:role_id")?.into(),
                secret_id: self.text("auth:secret_id")?.map(Secret::from),
            }),
            other => Err(CallError::unsupported(format_args!(
                "auth:method: brine lacks '{other}'; it has token and approle"
            ))),
        }
    }

    fn value(&self, key: &str) -> Result<Option<Value>> {
        let written = traverse::get(&self.block, key, ":").filter(|value| !value.is_none());
        written.map(|value| (self.resolve)(value).context(|| key)).transpose()
    }

    /// Without the line break that a file or a command leaves on a token.
    fn text(&self, key: &str) -> Result<Option<String>> {
        let Some(value) = self.value(key)?.filter(Value::is_truthy) else { return Ok(None) };
        Ok(Some(String::from_arg(value).context(|| format!("{key} must be"))?.trim().into()))
    }

    fn seconds(&self, key: &str) -> Result<Option<Duration>> {
        let Some(value) = self.value(key)? else { return Ok(None) };
        // A clock overflows when far more than this is added to it.
        let seconds = f64::from_arg(value).ok().filter(|seconds| *seconds > 0.0 && *seconds < u32::MAX.into());
        seconds.map(|seconds| Some(Duration::from_secs_f64(seconds))).context(|| format!("{key} must be in seconds"))
    }

    fn text_or_variable(&self, key: &str, variable: &str) -> Result<Option<String>> {
        match self.text(key)? {
            Some(text) => Ok(Some(text)),
            None => self.variable(variable),
        }
    }

    fn variable(&self, name: &str) -> Result<Option<String>> {
        for prefix in self.prefixes {
            if let Some(text) = sdb::variable(&format!("{prefix}_{name}"))?
                && !text.trim().is_empty()
            {
                return Ok(Some(text.trim().into()));
            }
        }
        Ok(None)
    }
}
