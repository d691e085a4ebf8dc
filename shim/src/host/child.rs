//! What sets a child apart from the shim: its user, its folder, its limits and its lack of a terminal.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child};
use std::{fs, io};

use brine_wire::{Context, Result, fail};
use rustix::process::{Gid, Uid};

use super::process::{Command, missing};
use super::{accounts, open_files, os};

/// std looks this up by a weak link, which a static executable must have a use for.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
static CHANGE_FOLDER: unsafe extern "C" fn(*mut libc::posix_spawn_file_actions_t, *const libc::c_char) -> libc::c_int =
    libc::posix_spawn_file_actions_addchdir_np;

struct Credentials {
    uid: Uid,
    gid: Gid,
    groups: Vec<Gid>,
}

/// `None` where the shim's own will do.
fn credentials(user: Option<&accounts::User>, group: Option<&str>) -> Result<Option<Credentials>> {
    let current_uid = rustix::process::geteuid();
    if group.is_none() && user.is_none_or(|user| user.uid == current_uid.as_raw()) {
        return Ok(None);
    }
    if !current_uid.is_root() {
        fail!("only root can run a command as another user or group; set sudo: true in the roster");
    }
    let user = user.cloned().or_else(accounts::current_user).context(|| "the current user has no account")?;
    let group = group.map(|name| accounts::group(name).ok_or_else(|| missing("group", &name))).transpose()?;
    Ok(Some(Credentials {
        uid: Uid::from_raw(user.uid),
        gid: Gid::from_raw(group.map_or(user.gid, |group| group.gid)),
        groups: accounts::group_ids(&user).into_iter().map(Gid::from_raw).collect(),
    }))
}

/// What a child does to itself before its exec.
pub struct Setup {
    chroot: Option<PathBuf>,
    cwd: Option<PathBuf>,
    umask: Option<u32>,
    ids: Option<Credentials>,
}

impl Setup {
    pub fn of(command: &Command, user: Option<&accounts::User>) -> Result<Self> {
        let home = user.map(|user| Path::new(&user.home)).map(|home| if home.is_dir() { home } else { Path::new("/") });
        let cwd = command.cwd.clone().or(home.map(Path::to_path_buf));
        let ids = credentials(user, command.group.as_deref())?;
        if let Some(cwd) = &cwd
            && command.chroot.is_none()
            && !cwd.is_dir()
        {
            return Err(missing("working directory", &cwd.display()));
        }
        Ok(Self { chroot: command.chroot.clone(), cwd, umask: command.umask, ids })
    }

    /// The child leads a process group. If it is forked, it leads a session too.
    pub fn spawn(self, mut process: process::Command, needs_fork: bool) -> io::Result<Child> {
        // Until its exec, a child holds every open file, and a script that another thread just wrote is too busy to run.
        static ONE_AT_A_TIME: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _starting = ONE_AT_A_TIME.lock();
        if !needs_fork && self.is_plain() {
            if let Some(cwd) = &self.cwd {
                process.current_dir(cwd);
            }
            // With no code of ours before the exec, std need not fork, which takes a third of a short command's time.
            return process.process_group(0).spawn();
        }
        // SAFETY: `enter` makes only system calls, as befits the time between fork and exec.
        unsafe { process.pre_exec(move || self.enter()) };
        process.spawn()
    }

    fn is_plain(&self) -> bool {
        let has_terminal = || fs::File::open("/dev/tty").is_ok();
        self.chroot.is_none()
            && self.umask.is_none()
            && self.ids.is_none()
            && !open_files::is_raised()
            && !has_terminal()
    }

    fn enter(&self) -> io::Result<()> {
        // With no controlling terminal, a prompt on /dev/tty fails instead of reading the protocol's bytes.
        rustix::process::setsid()?;
        open_files::restore()?;
        if let Some(root) = &self.chroot {
            rustix::process::chroot(root)?;
            rustix::process::chdir("/")?;
        }
        if let Some(cwd) = &self.cwd {
            rustix::process::chdir(cwd)?;
        }
        if let Some(mask) = self.umask {
            os::set_umask(mask);
        }
        // This comes last, as the steps before it may need root.
        if let Some(Credentials { uid, gid, groups }) = &self.ids {
            os::become_user(*uid, *gid, groups)?;
        }
        Ok(())
    }
}
