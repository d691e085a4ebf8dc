//! `--key-deploy`: adds the user's public key to a host's authorized_keys.

use std::fs::DirBuilder;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use russh::keys::{Algorithm, PrivateKey, ssh_key::LineEnding};

use super::hop::Hop;
use super::{Session, keys};
use crate::transport::error::{Result, TransportError, printable};
use crate::transport::process::{Pty, command_line};

/// Reads the line from stdin, and adds it unless it is there.
const INSTALL: &str = concat!(
    r#"cd && umask 077 && mkdir -p .ssh && f=.ssh/authorized_keys && touch $f && read -r key || exit; "#,
    r#"grep -qxF -e "$key" $f && exit; [ -z "$(tail -c 1 $f)" ] || echo >>$f; printf %s "$key" >>$f && echo >>$f || exit; "#,
    r#"restorecon -F .ssh $f 2>/dev/null; exit 0"#
);

pub async fn install_key(hop: &Hop<'_>, session: &Session) -> Result<()> {
    let failed =
        |cause: String| TransportError::Login(format!("the password works, but deploying the key failed: {cause}"));
    let line = public_key_line(hop).map_err(failed)?;
    let process = session.spawn(&command_line(["/bin/sh", "-c", INSTALL])?, Pty::None).await?;
    let output = process.finish(format!("{line}\n").as_bytes()).await?;
    if output.status != 0 {
        return Err(failed(printable(&output.stderr)));
    }
    tracing::info!("{}: deployed the key", session.settings.place());
    Ok(())
}

fn public_key_line(hop: &Hop) -> Result<String, String> {
    let Hop { client, endpoint, settings, .. } = hop;
    let path = settings.login.key.as_ref().or(endpoint.default_key.as_ref()).ok_or("name the key with --priv")?;
    let _making = client.keys.making.lock();
    if !path.exists() {
        make_key(path).map_err(|error| format!("cannot create {}: {error}; name a key with --priv", path.display()))?;
    }
    // The `.pub` file has the comment, but may be left over from another key.
    let derived = client.keys.load(path)?.public.clone().ok_or_else(|| format!("{}.pub is missing", path.display()))?;
    let public = keys::read_public(path).filter(|public| public.key_data() == derived.key_data()).unwrap_or(derived);
    public.to_openssh().map_err(|error| error.to_string())
}

fn make_key(path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let mut key = PrivateKey::random(&mut russh::keys::key::safe_rng(), Algorithm::Ed25519)?;
    key.set_comment("brine");
    let folder = path.parent().unwrap_or(Path::new("."));
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
    file.persist_noclobber(path)?;
    Ok(key.public_key().write_openssh_file(keys::with_suffix(path, ".pub"))?)
}
