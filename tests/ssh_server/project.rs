//! A salt-ssh project in a temporary folder, which is also the user's home.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use russh::keys::{PrivateKey, PublicKey, ssh_key::LineEnding};
use serde_json::Value;
use tempfile::TempDir;

use crate::ssh_server::{Server, USER, new_key};

pub struct Project {
    folder: TempDir,
    key: PrivateKey,
}

pub struct Run {
    pub status: i32,
    /// Each host's result, by id.
    pub hosts: Value,
    /// Both stdout and stderr.
    pub printed: String,
}

impl Project {
    pub fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap(), key: new_key() };
        let root = project.folder.path().display();
        project.append("key", &project.key.to_openssh(LineEnding::LF).unwrap());
        project.append("Saltfile", "salt-ssh:\n  config_dir: conf\n  roster_file: roster\n");
        project.append("conf/master", &format!("root_dir: {root}\nfile_roots: {{base: [{root}/states]}}\n"));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn append(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::OpenOptions::new().append(true).create(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Starts a server that the roster lists as `id` and that known_hosts knows.
    pub fn host(&self, id: &str, stand_in: Option<String>) -> Server {
        let server = self.stranger(id, stand_in);
        self.trust(&server, &server.host_key);
        server
    }

    /// Starts a server that only the roster knows.
    pub fn stranger(&self, id: &str, stand_in: Option<String>) -> Server {
        let server = Server::start(self.key.public_key(), stand_in);
        self.list(id, &server, &format!("priv: {}", self.path("key").display()));
        server
    }

    pub fn list(&self, id: &str, server: &Server, login: &str) {
        self.append("roster", &format!("{id}: {{host: 127.0.0.1, port: {}, user: {USER}, {login}}}\n", server.port));
    }

    pub fn trust(&self, server: &Server, key: &PublicKey) {
        self.append(".ssh/known_hosts", &format!("[127.0.0.1]:{} {}\n", server.port, key.to_openssh().unwrap()));
    }

    pub fn output(&self, arguments: &[&str]) -> Output {
        Command::new(env!("CARGO_BIN_EXE_brine"))
            .args(arguments)
            .current_dir(self.folder.path())
            // With no PATH to `ssh` and no agent, the developer's own ssh config and keys stay out of it.
            .env_clear()
            .env("PATH", self.folder.path())
            .env("HOME", self.folder.path())
            .stdin(Stdio::null())
            .output()
            .unwrap()
    }

    pub fn brine(&self, arguments: &[&str]) -> Run {
        let output = self.output(&[&["--out=json", "--static"], arguments].concat());
        let printed = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
        let hosts = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("stdout is not JSON: {printed}"));
        Run { status: output.status.code().unwrap(), hosts, printed }
    }
}

impl Run {
    #[track_caller]
    pub fn assert_host_failed(&self, id: &str, words: &[&str]) {
        assert_eq!(self.status, 20, "{}", self.printed);
        for word in words {
            assert!(self.hosts[id].to_string().contains(word), "{id} lacks {word:?} in {}", self.printed);
        }
    }
}
