//! The `%` tokens, variables and `~` in the values of an ssh config, as ssh_config(5) has them.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sha1::{Digest, Sha1};

use super::home;

pub static LOCAL_USER: LazyLock<String> = LazyLock::new(|| {
    let output = std::process::Command::new("id").arg("-un").output().ok().filter(|output| output.status.success());
    let name = output.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    name.or_else(|| env::var("USER").ok()).unwrap_or_default()
});

/// What the tokens stand for.
pub struct Tokens<'a> {
    /// The host as the roster names it.
    pub alias: &'a str,
    pub host: &'a str,
    pub key_alias: Option<&'a str>,
    pub port: u16,
    pub user: &'a str,
    /// The last jump host, or nothing.
    pub jump: &'a str,
}

impl Tokens<'_> {
    pub fn expand(&self, text: &str) -> String {
        let mut expanded = String::new();
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            if character == '%' {
                expanded += &self.value(characters.next().unwrap_or('%'));
            } else {
                expanded.push(character);
            }
        }
        expanded
    }

    fn value(&self, token: char) -> String {
        match token {
            'C' => hex::encode(Sha1::digest(self.expand("%l%h%p%r%j"))),
            'd' => home().to_string_lossy().into(),
            'h' => self.host.to_ascii_lowercase(),
            'i' => rustix::process::getuid().as_raw().to_string(),
            'j' => self.jump.into(),
            'k' => self.key_alias.unwrap_or(self.alias).into(),
            'L' => self.value('l').split('.').next().unwrap_or_default().into(),
            'l' => crate::user_file::machine_name(),
            'n' => self.alias.into(),
            'p' => self.port.to_string(),
            'r' => self.user.into(),
            'u' => LOCAL_USER.clone(),
            '%' => "%".into(),
            other => format!("%{other}"),
        }
    }

    /// With `~`, `%` tokens and `${VARIABLE}` filled in.
    pub fn path(&self, text: &str) -> PathBuf {
        let text = self.expand(text);
        let mut parts = text.split("${");
        let mut path = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}') {
                Some((name, rest)) => path += &(env::var(name).unwrap_or_default() + rest),
                None => path += &format!("${{{part}"),
            }
        }
        match Path::new(&path).strip_prefix("~") {
            Ok(rest) => home().join(rest),
            Err(_) => path.into(),
        }
    }

    /// `ssh -G` prints a list without quotes, so a space ends a path only where another path starts.
    pub fn paths(&self, list: &str) -> Vec<PathBuf> {
        let lines = list.replace(" /", "\n/").replace(" ~", "\n~");
        lines.lines().filter(|line| *line != "none").map(|line| self.path(line)).collect()
    }

    /// An agent's socket: a path, `none`, or the variable that holds the path.
    pub fn socket(&self, text: &str) -> Option<PathBuf> {
        match text.strip_prefix('$').filter(|name| !name.starts_with('{')) {
            Some(name) => env::var_os(name).map(PathBuf::from),
            None if text == "SSH_AUTH_SOCK" => env::var_os(text).map(PathBuf::from),
            None => (text != "none").then(|| self.path(text)),
        }
    }
}

/// A text in which ssh finds no token.
pub fn escape(text: &str) -> String {
    text.replace('%', "%%")
}
