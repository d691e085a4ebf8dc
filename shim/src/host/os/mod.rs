//! System calls that differ between kernels. Hosts are Linux, but a macOS controller links this crate too.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod calls;

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;

use rustix::fs::{FileType, Mode};

pub use calls::random_bytes;
pub(super) use calls::{HANDLE_ONLY, attributes, become_user, make_node, netlink_socket, reserve};
pub(crate) use calls::{connect, listen};
pub(super) use calls::{set_attributes, set_owner, spawn_in_session, unshare_folder_and_umask, unshare_network};

pub(super) fn mode(bits: u32) -> Mode {
    Mode::from_bits_truncate(bits as _)
}

/// Returns the one before.
pub(super) fn set_umask(mask: u32) -> u32 {
    rustix::process::umask(mode(mask)).bits() as _
}

/// Any user can reach a socket of [`listen`], or take its name, so both ends check who the other is.
pub(crate) fn is_own_peer(stream: &UnixStream) -> bool {
    calls::peer_user(stream).is_ok_and(|user| user == rustix::process::geteuid())
}

pub fn file_type(found: &Metadata) -> FileType {
    FileType::from_raw_mode(found.mode() as _)
}

/// Major and minor; zero for a file that is no device.
pub fn device_numbers(found: &Metadata) -> (u32, u32) {
    (rustix::fs::major(found.rdev() as _), rustix::fs::minor(found.rdev() as _))
}
