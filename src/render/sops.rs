//! Files that sops has encrypted. It decrypts only a whole file, whose checksum covers every value.

use std::path::PathBuf;
use std::process::Command;

use brine_data::{Value, json, yaml};
use brine_wire::{Context, Result, fail};

use super::{program, sealed};
use crate::config::settings::Secrets;
use crate::once::Once;
use crate::secrets::{Placeholders, SOPS_VALUE, placeholder};

/// sops's names for what it has encrypted.
#[derive(Clone, Copy)]
pub enum Format {
    Yaml,
    Json,
    /// Any text, as one value. That is what sops makes of a `.sls` file unless it is told otherwise.
    Binary,
}

impl Format {
    /// `None` for text that is not from sops. Its metadata is at the top level, unlike that of a file within a value.
    pub fn of(text: &str) -> Option<Self> {
        if !text.contains(SOPS_VALUE) {
            return None;
        }
        if text.lines().any(|line| line.starts_with("sops:")) {
            return Some(Self::Yaml);
        }
        let data = json::load(text).ok().filter(|data| data.get("sops").is_some())?;
        let is_one_value = data.as_dict()?.len() == 2 && data.get("data").is_some_and(|value| value.as_str().is_some());
        Some(if is_one_value { Self::Binary } else { Self::Json })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::Json => "json",
            Self::Binary => "binary",
        }
    }
}

pub fn is_encrypted(text: &str) -> bool {
    Format::of(sealed::split(text).1).is_some()
}

pub struct Sops {
    age_identity_file: Option<PathBuf>,
    placeholders: Placeholders,
    /// Each file is decrypted once a run, however many hosts use it.
    decrypted: Once<(String, &'static str), String>,
}

impl Sops {
    pub fn new(settings: &Secrets, placeholders: Placeholders) -> Self {
        Self { age_identity_file: settings.age_identity_file.clone(), placeholders, decrypted: Once::default() }
    }

    pub fn decrypt(&self, text: &str, format: Format, output: Format) -> Result<String> {
        let plain = self.run_sops(text, format, output);
        if plain.is_ok() || !self.placeholders.0 {
            return plain;
        }
        // sops leaves the keys in the clear. JSON is YAML too.
        match (format, yaml::load(text)) {
            (Format::Yaml | Format::Json, Ok(Value::Dict(data))) => {
                let style = json::Style { indent: Some(2), ..json::Style::default() };
                self.placeholders.or_else(plain, || json::dump(&placeholder::for_sops(data).into(), &style))
            }
            _ => self.placeholders.or_nothing(plain),
        }
    }

    fn run_sops(&self, text: &str, format: Format, output: Format) -> Result<String> {
        self.decrypted.get((text.into(), output.name()), || {
            let mut sops = Command::new("sops");
            sops.args(["--decrypt", "--input-type", format.name(), "--output-type", output.name(), "/dev/stdin"]);
            if let Some(file) = self.key_file() {
                sops.env("SOPS_AGE_KEY_FILE", file);
            }
            let output = program::run_with_input(&mut sops, text.as_bytes());
            let output = output.context(|| "it is encrypted with sops, which cannot be run; is it installed?")?;
            if !output.status.success() {
                fail!("sops cannot decrypt it: {}", program::complaint(&output));
            }
            String::from_utf8(output.stdout).ok().context(|| "what sops has decrypted is not UTF-8")
        })
    }

    /// One that sops would not find by itself.
    fn key_file(&self) -> Option<PathBuf> {
        let variable = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        self.age_identity_file
            .clone()
            .or_else(|| variable("SOPS_AGE_KEY_FILE"))
            .or_else(|| variable("AGE_IDENTITY_FILE"))
    }
}
