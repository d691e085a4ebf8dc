//! A saved plan: JSON, with the changes of each host in the clear, and what checks them sealed with that host's key.
//!
//! The seal also covers what is in the clear, so a plan cannot show one thing and check another.

use std::io::{self, Read, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use brine_data::{Dict, Value, dict, json};
use brine_wire::{Args, CallError, Context, ErrorKind, Result, fail, frame};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};

use super::Survey;
use crate::mask::Masker;
use crate::user_file;

const VERSION: i64 = 1;

pub struct Plan {
    /// In words, with no value that could be a secret.
    pub call: String,
    pub made: String,
    pub target_kind: String,
    pub target: Value,
    /// Each host's `results`, and `sealed` unless its dry run could not be made.
    hosts: Dict,
}

/// What only those who may change the host can read.
#[derive(Serialize, Deserialize)]
pub struct Sealed {
    pub function: String,
    pub args: Args,
    pub survey: Survey,
}

impl Plan {
    pub fn new(call: String, target_kind: String, target: Value) -> Self {
        Self { call, made: format!("{:.0}", jiff::Timestamp::now()), target_kind, target, hosts: Dict::new() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let data = json::load(&user_file::read(path)?).context(|| format!("{name} is no plan, or not a whole one"))?;
        match data.get("brine_plan").and_then(Value::as_i64) {
            Some(VERSION) => {}
            Some(other) => {
                fail!("{name} has version {other} and this brine reads {VERSION}; use the brine that wrote it")
            }
            None => fail!("{name} is no plan; --save-plan writes one"),
        }
        let field = |key: &str| data.get(key).context(|| format!("{name} is damaged: it lacks '{key}'"));
        Ok(Self {
            call: field("call")?.to_string(),
            made: field("made")?.to_string(),
            target_kind: field("target_type")?.to_string(),
            target: field("target")?.clone(),
            hosts: field("hosts")?
                .as_dict()
                .filter(|hosts| !hosts.is_empty())
                .cloned()
                .context(|| format!("{name} is damaged: it lists no hosts"))?,
        })
    }

    pub fn write(mut self, path: &Path) -> Result<()> {
        self.hosts.sort_by(|first, _, second, _| first.total_cmp(second));
        let data = dict! {
            "brine_plan" => VERSION,
            "call" => self.call,
            "made" => self.made,
            "target" => self.target,
            "target_type" => self.target_kind,
            "hosts" => self.hosts,
        };
        let style = json::Style { indent: Some(2), ..json::Style::default() };
        user_file::replace(path, json::dump(&data.into(), &style) + "\n")
    }

    pub fn ids(&self) -> Vec<String> {
        self.hosts.keys().map(Value::to_string).collect()
    }

    /// By host.
    pub fn results(&self) -> Dict {
        self.hosts.iter().map(|(id, host)| (id, host.get("results"))).collect()
    }

    pub fn has_host(&self, id: &str) -> bool {
        self.hosts.contains_key(id)
    }

    /// For a host that is down, or whose tree does not compile.
    pub fn add_unplanned(&mut self, id: &str, why: &Value) {
        self.hosts.insert(id, dict! { "results" => masked(why) });
    }

    pub fn add(&mut self, id: &str, results: &Value, sealed: &Sealed, key: &[u8]) -> Result<()> {
        let sealing = || "cannot seal the plan";
        // The seal must fit the results as they will be read back.
        let results = json::load(&json::dump(&masked(results), &json::Style::default())).context(sealing)?;
        let mut bytes = pack(sealed).context(sealing)?;
        let mut nonce = [0; NONCE_LEN];
        SystemRandom::new().fill(&mut nonce).context(sealing)?;
        let covered = self.covered(id, &results);
        cipher(key)?
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), covered, &mut bytes)
            .context(sealing)?;
        let text = BASE64.encode([&nonce[..], &bytes].concat());
        self.hosts.insert(id, dict! { "results" => results, "sealed" => text });
        Ok(())
    }

    pub fn require_planned(&self, id: &str) -> Result<&str> {
        let text = self.hosts.get(id).and_then(|host| host.get("sealed")?.as_str());
        text.ok_or_else(|| {
            refusal("the plan has no run for this host, as its dry run could not be made; make a new plan")
        })
    }

    /// `key` is the host's, if it has one.
    pub fn open(&self, id: &str, key: Option<&[u8]>) -> Result<Sealed> {
        let misfit = || {
            refusal(
                "the plan does not fit this host's key: it was edited, or made for another machine or as another user; \
                 make a new plan",
            )
        };
        let mut bytes = BASE64.decode(self.require_planned(id)?).map_err(|_| misfit())?;
        let (nonce, bytes) = bytes.split_first_chunk_mut().ok_or_else(misfit)?;
        let results = self.hosts.get(id).and_then(|host| host.get("results")).ok_or_else(misfit)?;
        let cipher = cipher(key.ok_or_else(misfit)?)?;
        let opened = cipher.open_in_place(Nonce::assume_unique_for_key(*nonce), self.covered(id, results), bytes);
        unpack(opened.map_err(|_| misfit())?).context(|| "cannot read the plan; use the brine that wrote it")
    }

    fn covered(&self, id: &str, results: &Value) -> Aad<String> {
        let covered = Value::from_iter([&id.into(), &self.call.as_str().into(), results]);
        Aad::from(json::dump(&covered, &json::Style { sort_keys: true, ..json::Style::default() }))
    }
}

fn masked(results: &Value) -> Value {
    let mut results = results.clone();
    Masker::for_people().value(&mut results);
    results
}

fn refusal(message: &str) -> CallError {
    CallError::new(ErrorKind::Unreviewed, message)
}

fn cipher(key: &[u8]) -> Result<LessSafeKey> {
    let key = UnboundKey::new(&CHACHA20_POLY1305, key).ok();
    key.map(LessSafeKey::new)
        .context(|| "the file plan-key in the host's journal is damaged; remove it, and plan again")
}

fn pack(sealed: &Sealed) -> io::Result<Vec<u8>> {
    let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&frame::encode(sealed).map_err(io::Error::other)?)?;
    packer.finish()
}

fn unpack(packed: &[u8]) -> io::Result<Sealed> {
    let mut bytes = io::BufReader::new(DeflateDecoder::new(packed).take(frame::MAX_LENGTH as u64));
    frame::read(&mut bytes).map_err(io::Error::other)?.ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}
