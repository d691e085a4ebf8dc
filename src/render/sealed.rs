//! Opens a source that sops or age has encrypted whole, before any renderer sees it. It needs no `#!` line.

use std::cell::LazyCell;
use std::collections::HashSet;

use brine_data::{Value, yaml};
use brine_wire::{Context, PythonKind, Result, fail};

use super::pipe::declared_pipe;
use super::sops::Format;
use super::{RenderContext, Source, age, has_word};
use crate::mask;
use crate::secrets::placeholder;

/// A source in plain text.
pub struct Opened {
    pub source: Source,
    /// What is left to do of the pipe that was asked for, or what its format calls for.
    pub pipe: Option<String>,
    /// Its text as it was, if that was encrypted.
    pub ciphertext: Option<String>,
}

/// `data` is what an encrypted text has rendered to. sops may leave some values in the clear, and so may the text around
/// an armored message.
pub fn note_secrets(data: &Value, ciphertext: &str) {
    let of_sops = yaml::load(ciphertext).ok().filter(|data| data.get("sops").is_some());
    let in_clear = HashSet::<String>::from_iter(of_sops.iter().flat_map(mask::texts_in));
    let around = if Format::of(split(ciphertext).1).is_some() { String::new() } else { around_armor(ciphertext) };
    // The text of a pipe that reads no data is not itself a value.
    let values = if data.is_container() || around.trim().is_empty() { mask::texts_in(data) } else { Vec::new() };
    let is_secret = |text: &String| !in_clear.contains(text) && !has_word(&around, text) && !placeholder::is_one(text);
    mask::note(&values.into_iter().filter(is_secret).collect());
}

/// Without its `#!` line too.
fn around_armor(text: &str) -> String {
    let mut pieces = split(text).1.split("-----BEGIN ");
    let first = pieces.next();
    let after_ends = pieces.filter_map(|piece| Some(piece.split_once("-----END ")?.1.split_once("-----")?.1));
    first.into_iter().chain(after_ends).collect()
}

/// `pipe` is the caller's. Any other source comes back as it is.
pub fn open(context: &dyn RenderContext, source: Source, pipe: Option<&str>) -> Result<Opened> {
    let (declared, body) = split(&source.text);
    let label = &source.label;
    let is_sites_own =
        |cipher| declared.or(pipe).is_some_and(|pipe| has(cipher, pipe)) && site_has_own(context, cipher);
    if is_sites_own("sops") || is_sites_own("age") {
        return Ok(Opened {
            source: Source { holds_secrets: true, ..source },
            pipe: pipe.map(String::from),
            ciphertext: None,
        });
    }

    if let Some(format) = Format::of(body) {
        check_may_decrypt(context, &source).context(|| label)?;
        // A value may hold `{{`, so data goes through Jinja only where a `#!` line says so.
        let own_pipe = declared.and_then(|pipe| without("sops", pipe));
        // The YAML that sops writes leaves some text unquoted that Salt's rules read as a number. Its JSON is exact.
        let is_data = !matches!(format, Format::Binary) && own_pipe.as_deref().is_none_or(|pipe| pipe == "yaml");
        let output = if is_data { Format::Json } else { format };
        let plain = context.renderers().sops.decrypt(body, format, output).context(|| label)?;
        let usual = match output {
            Format::Binary => pipe.and_then(|pipe| without("sops", pipe)),
            data => Some(data.name().into()),
        };
        let pipe = own_pipe.filter(|_| !is_data);
        return Ok(opened(source, &plain, "sops", pipe, usual));
    }
    let may_be_age = declared.map_or(pipe.is_none(), |pipe| has("age", pipe));
    if may_be_age && age::is_armored(body) {
        check_may_decrypt(context, &source).context(|| label)?;
        let plain = context.renderers().age.decrypt_file(body.as_bytes()).context(|| label)?;
        let plain =
            String::from_utf8(plain).ok().context(|| format!("{label}: what age has decrypted is not UTF-8"))?;
        let pipe = declared.and_then(|pipe| without("age", pipe));
        return Ok(opened(source, &plain, "age", pipe, None));
    }
    if declared.is_some_and(|pipe| has("sops", pipe)) {
        fail!("{label}, line 1: it names sops, and is not encrypted; run `sops --encrypt --in-place` on it");
    }
    // A renderer after age would quote the plain text in its errors.
    let holds_secrets = source.holds_secrets || declared.or(pipe).is_some_and(|pipe| has("age", pipe));
    Ok(Opened { source: Source { holds_secrets, ..source }, pipe: pipe.map(String::from), ciphertext: None })
}

/// Salt has no renderer for sops or age, so a site that comes with one has written it, and it wins.
pub fn site_has_own(context: &dyn RenderContext, cipher: &str) -> bool {
    context.overrides(PythonKind::Renderers, &format!("{cipher}.render"))
}

/// The `age` stage of a pipe.
pub fn decrypt_values(context: &dyn RenderContext, source: &Source, data: Value) -> Result<Value> {
    let written = LazyCell::new(|| age::without_breaks(&source.text));
    let permit = |message: &str| {
        check_may_decrypt(context, source)?;
        // A variable, a grain or the mine may bring a message that was meant for another host.
        if context.is_from_grains(message) {
            fail!("age does not decrypt a message that the host has in its grains");
        }
        if !written.contains(message) {
            fail!("age decrypts only a message that is written in the file itself; put it there");
        }
        Ok(())
    };
    context.renderers().age.decrypt_all(data, &permit).context(|| &source.label)
}

/// A host can fetch any file of the roots and have it rendered, so it could read the secrets of every other host.
fn check_may_decrypt(context: &dyn RenderContext, source: &Source) -> Result<()> {
    if source.from_host {
        fail!("text from a host cannot use sops or age");
    }
    if !context.may_read_secrets() {
        fail!("a host may not have a file decrypted; put the secret in that host's pillar");
    }
    Ok(())
}

/// The pipe of a line outside the encryption wins over that of one inside it, and both over the `usual` one.
fn opened(source: Source, plain: &str, cipher: &str, outer: Option<String>, usual: Option<String>) -> Opened {
    let (inner, body) = split(plain.trim_start_matches('\u{feff}'));
    let pipe = outer.or_else(|| without(cipher, inner?)).or(usual);
    // The line break stays, to keep the numbers of the other lines.
    let text = if inner.is_some() { format!("\n{body}") } else { body.into() };
    let ciphertext = Some(source.text.clone());
    Opened { source: Source { text, holds_secrets: true, ..source }, pipe, ciphertext }
}

/// The pipe on a text's `#!` line, and the other lines.
pub(super) fn split(text: &str) -> (Option<&str>, &str) {
    match declared_pipe(text) {
        Some(pipe) => (Some(pipe), text.split_once('\n').map_or("", |(_, body)| body)),
        None => (None, text),
    }
}

fn has(renderer: &str, pipe: &str) -> bool {
    pipe.split('|').any(|name| name.trim() == renderer)
}

/// The pipe for the plain text, if anything is left of it. Jinja before the `cipher` was not meant to see the secrets.
fn without(cipher: &str, pipe: &str) -> Option<String> {
    let mut names: Vec<_> = pipe.split('|').map(str::trim).collect();
    if let Some(position) = names.iter().position(|name| *name == cipher) {
        let after = names.split_off(position + 1);
        names.retain(|name| *name != cipher && *name != "jinja");
        names.extend(after);
    }
    (!names.is_empty()).then(|| names.join("|"))
}
