//! Reads the secrets of Vault or OpenBao, from both versions of the KV engine.

mod http;
mod path;
mod session;
mod settings;

use brine_data::{Dict, Value};
use brine_wire::{CallError, Context, Result};
use parking_lot::Mutex;

pub use path::SecretPath;

use crate::mask;
use crate::once::Once;
use http::Reply;
use session::Session;
use settings::{Resolve, Settings};

pub struct Vault {
    session: Session,
    mounts: Mutex<Vec<Mount>>,
    /// The `data` of each route's reply. A failure is kept too, so that all hosts fare alike.
    replies: Once<String, Option<Dict>>,
}

pub struct Stored {
    pub fields: Dict,
    /// Only KV 2 has any.
    pub metadata: Option<Value>,
}

#[derive(Clone)]
struct Mount {
    /// With the namespaces that a path names before it.
    path: String,
    is_versioned: bool,
}

impl Vault {
    /// It asks nothing of the server yet.
    pub(super) fn new(block: &Value, resolve: Resolve<'_>) -> Result<Self> {
        let session = Session::new(Settings::read(block, resolve)?)?;
        Ok(Self { session, mounts: Mutex::default(), replies: Once::default() })
    }

    /// `None` only where the server says that there is no such secret.
    pub fn read(&self, path: &SecretPath, version: Option<u64>) -> Result<Option<Stored>> {
        // As in Vault, version 0 is the latest.
        let secret = self
            .read_version(path, version.filter(|version| *version > 0))
            .context(|| format!("cannot read {path}"))?;
        secret.iter().flat_map(|secret| secret.fields.values()).for_each(mask::note);
        Ok(secret)
    }

    /// The names below a path. Those of folders end in a slash.
    pub fn list(&self, path: &SecretPath) -> Result<Option<Value>> {
        let list = || {
            let mount = self.mount_of(path)?.unwrap_or_else(|| Mount::guessed(path, false));
            let route = if mount.is_versioned { mount.route("metadata", path) } else { path.escaped() };
            self.data_at(format!("{route}?list=true"))
        };
        Ok(list().context(|| format!("cannot list {path}"))?.and_then(|mut data| data.remove("keys")))
    }

    fn read_version(&self, path: &SecretPath, version: Option<u64>) -> Result<Option<Stored>> {
        if let Some(mount) = self.mount_of(path)? {
            return self.read_in(&mount, path, version);
        }
        // A proxy or a policy may keep the server from saying which engine it is. Only KV 2 gives metadata with data.
        let as_versioned = self.read_in(&Mount::guessed(path, true), path, version);
        match as_versioned {
            Ok(Some(secret)) if secret.metadata.is_some() => Ok(Some(secret)),
            _ => self.read_in(&Mount::guessed(path, false), path, version),
        }
    }

    fn read_in(&self, mount: &Mount, path: &SecretPath, version: Option<u64>) -> Result<Option<Stored>> {
        if !mount.is_versioned {
            if version.is_some() {
                return Err(CallError::bad_argument("only the engine KV 2 has versions"));
            }
            return Ok(self.data_at(path.escaped())?.map(|fields| Stored { fields, metadata: None }));
        }
        if mount.name_of(path).is_empty() {
            return Ok(None);
        }
        let query = version.map(|version| format!("?version={version}")).unwrap_or_default();
        let Some(mut data) = self.data_at(mount.route("data", path) + &query)? else { return Ok(None) };
        let fields = data.get_dict("data").cloned().context(|| "the reply is not that of the engine KV 2")?;
        Ok(Some(Stored { fields, metadata: data.remove("metadata") }))
    }

    fn data_at(&self, route: String) -> Result<Option<Dict>> {
        self.replies.get(route.clone(), || {
            tracing::debug!("asking Vault for {route}");
            let reply = self.session.get(&route)?;
            match reply.body.get("data") {
                Some(Value::Dict(data)) if reply.status == 200 => Ok(Some(data.clone())),
                _ if says_missing(&reply) => Ok(None),
                _ => Err(self.session.refusal(&reply)),
            }
        })
    }

    /// The lock is held meanwhile, so that the server is asked once about each mount.
    fn mount_of(&self, path: &SecretPath) -> Result<Option<Mount>> {
        let mut mounts = self.mounts.lock();
        if let Some(known) = mounts.iter().find(|mount| mount.holds(path)) {
            return Ok(Some(known.clone()));
        }
        let route = format!("sys/internal/ui/mounts/{}", path.escaped());
        let described = self.replies.get(route.clone(), || {
            let reply = self.session.get(&route)?;
            match reply.status {
                200 => Ok(reply.body.get("data").and_then(Value::as_dict).cloned()),
                // It tells only of the mounts that the token may use. The read itself then says what is wrong.
                403 | 404 => Ok(None),
                _ => Err(self.session.refusal(&reply)),
            }
        })?;
        let mount = described.and_then(|described| Mount::of(&described, path));
        mounts.extend(mount.clone());
        Ok(mount)
    }
}

impl Mount {
    fn of(described: &Dict, path: &SecretPath) -> Option<Self> {
        let name = described.get_str("path")?.trim_matches('/');
        let namespaces = format!("/{path}/").split_once(&format!("/{name}/"))?.0.to_string();
        let version = described.get("options").and_then(|options| options.get("version"));
        Some(Self {
            path: format!("{namespaces}/{name}").trim_start_matches('/').into(),
            is_versioned: version.is_some_and(|version| version == "2"),
        })
    }

    /// At the first part of the path, as most are.
    fn guessed(path: &SecretPath, is_versioned: bool) -> Self {
        Self { path: path.as_str().split('/').next().unwrap_or_default().into(), is_versioned }
    }

    fn holds(&self, path: &SecretPath) -> bool {
        path.as_str().strip_prefix(&self.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The path within a KV 2 mount. As in Salt, it may be written with the API's own `data/` or `metadata/`.
    fn name_of<'a>(&self, path: &'a SecretPath) -> &'a str {
        let name = path.as_str().strip_prefix(&self.path).unwrap_or_default().trim_start_matches('/');
        let (first, rest) = name.split_once('/').unwrap_or((name, ""));
        if matches!(first, "data" | "metadata") { rest } else { name }
    }

    fn route(&self, section: &str, path: &SecretPath) -> String {
        path::escape(&format!("{}/{section}/{}", self.path, self.name_of(path)))
    }
}

/// A wrong mount or URL gives 404 too, and must not pass for a secret that is not there. A deleted one has `data`.
fn says_missing(reply: &Reply) -> bool {
    let has_remarks = ["errors", "warnings"].iter().any(|key| reply.body.get(key).is_some_and(Value::is_truthy));
    let is_from_vault = reply.body.get("errors").is_some() || reply.body.get("data").is_some();
    reply.status == 404 && is_from_vault && !has_remarks
}
