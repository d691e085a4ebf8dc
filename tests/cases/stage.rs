//! A folder that stands in for the lab: the hosts are `local: true`, and their paths are moved into the folder.

use std::fs::{self, Permissions};
use std::io::{Read, Seek};
use std::os::unix::fs::{PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fancy_regex::{Captures, Regex};
use tempfile::TempDir;

use crate::case::{Case, Files, Step};

const PROJECT: &str = "/run/lab/project";
const ALWAYS_MOVED: [&str; 3] = ["/srv", "/run/lab", "/tmp"];
const DEFAULT_FILES: [(&str, &str); 3] = [
    ("Saltfile", "salt-ssh:\n  config_dir: conf\n  roster_file: roster\n"),
    (
        "conf/master",
        "root_dir: /run/lab/project\ncachedir: /run/lab/project/cache\n\
         file_roots: {base: [/run/lab/project/states]}\npillar_roots: {base: [/run/lab/project/pillar]}\n",
    ),
    ("roster", "host1: {local: true}\n"),
];

/// Root plays as nobody, so that a case cannot change the machine, and passes only if it would for any user.
fn player() -> Option<u32> {
    const NOBODY: u32 = 65534;
    rustix::process::geteuid().is_root().then_some(NOBODY)
}

/// Copies of the programs, since the player may not be able to enter the checkout.
pub struct Programs(TempDir);

impl Programs {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap();
        // Another thread's child could inherit a file that this process writes, and make it too busy to run.
        let built = [env!("CARGO_BIN_EXE_brine"), env!("CARGO_BIN_EXE_brine-run"), env!("CARGO_BIN_EXE_brine-call")];
        assert!(Command::new("install").args(built).arg(folder.path()).status().unwrap().success());
        Self(folder)
    }
}

pub struct Stage {
    folder: TempDir,
    program: PathBuf,
    /// Finds a path that is moved, with what stands before it.
    moved: Regex,
}

pub struct Outcome {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Stage {
    pub fn new(case: &Case, programs: &Programs) -> Self {
        let folder = tempfile::Builder::new().prefix("case").permissions(Permissions::from_mode(0o755)).tempdir();
        let paths = Vec::from_iter(ALWAYS_MOVED.into_iter().chain(case.moved.iter().map(String::as_str)));
        let choices = Vec::from_iter(paths.iter().map(|path| fancy_regex::escape(path))).join("|");
        let moved = Regex::new(&format!(r"(file://|\\n|^|[^\w./}}])({choices})\b")).unwrap();
        let stage = Self { folder: folder.unwrap(), program: programs.0.path().join("brine"), moved };

        lchown(stage.folder.path(), player(), player()).unwrap();
        let parents = case.moved.iter().map(|path| Path::new(path).parent().unwrap());
        for folder in ALWAYS_MOVED.iter().chain(&["/home"]).map(Path::new).chain(parents) {
            stage.make_folder(&stage.inside(folder));
        }
        stage.write(&DEFAULT_FILES.map(|(name, text)| (name.into(), text.into())).into());
        stage.write(&case.files);
        stage
    }

    fn root(&self) -> &str {
        self.folder.path().to_str().unwrap()
    }

    fn inside(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path.as_ref().strip_prefix("/").unwrap())
    }

    fn with_moved_paths(&self, text: &str) -> String {
        self.moved
            .replace_all(text, |found: &Captures<str>| format!("{}{}{}", &found[1], self.root(), &found[2]))
            .into()
    }

    fn make_folder(&self, path: &Path) {
        if !path.exists() {
            self.make_folder(path.parent().unwrap());
            fs::create_dir(path).unwrap();
            hand_over(path, 0o755);
        }
    }

    fn write(&self, files: &Files) {
        for (name, contents) in files {
            let path = self.inside(PROJECT).join(name);
            self.make_folder(path.parent().unwrap());
            fs::write(&path, self.with_moved_paths(contents)).unwrap();
            hand_over(&path, 0o644);
        }
    }

    pub fn play(&self, step: &Step) -> Outcome {
        self.write(&step.files);
        // Files, since a child that a step leaves in the background would hold a pipe open.
        let stdout = tempfile::tempfile().unwrap();
        let stderr = tempfile::tempfile().unwrap();
        let mut command = self.command(step);
        command.stdin(Stdio::null()).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let exit = command.status().unwrap().code().unwrap_or(-1);
        Outcome { exit, stdout: self.read_output(stdout), stderr: self.read_output(stderr) }
    }

    /// With the moved paths as the case wrote them.
    fn read_output(&self, mut file: fs::File) -> String {
        let mut bytes = Vec::new();
        file.rewind().unwrap();
        file.read_to_end(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes).replace(self.root(), "")
    }

    fn command(&self, step: &Step) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "umask 022; exec \"$@\"", "sh"]).current_dir(self.inside(PROJECT));
        match (&step.run, &step.shell, &step.host) {
            (Some(words), ..) => {
                command.arg(&self.program).args(if step.text { &[][..] } else { &["--out=json", "--static"] });
                command.args(shell_words::split(&self.with_moved_paths(words)).unwrap())
            }
            (_, Some(script), _) => command.args(["bash", "-ec", &self.with_moved_paths(script)]),
            (.., Some(script)) => {
                command.args(["bash", "-c", &self.with_moved_paths(script)]).current_dir(self.inside("/home"))
            }
            _ => panic!("a step needs run, shell or host"),
        };
        command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin").env("TZ", "UTC");
        command.env("HOME", self.inside("/home")).env("TMPDIR", self.inside("/tmp")).env("PROGRAM", &self.program);
        if let Some(id) = player() {
            command.uid(id).gid(id);
        }
        command
    }
}

fn hand_over(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    lchown(path, player(), player()).unwrap();
}
