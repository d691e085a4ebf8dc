//! The umask, as an argument and as the setting of one state.

use brine_data::Value;
use brine_wire::FromArg;

use super::os;

/// Written in octal digits, as text or as the number that YAML makes of them.
#[derive(Clone, Copy, Debug)]
pub struct Umask(pub u32);

impl FromArg for Umask {
    fn from_arg(value: Value) -> Result<Self, String> {
        let mask = u32::from_str_radix(&value.to_string(), 8).ok().filter(|mask| *mask <= 0o777);
        mask.map(Self).ok_or_else(|| "a umask in octal digits, such as '027'".into())
    }
}

impl Umask {
    /// The umask of the state in hand, or else of the process.
    pub fn current() -> Self {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap_or_default();
        let shown = status.lines().find_map(|line| u32::from_str_radix(line.strip_prefix("Umask:")?.trim(), 8).ok());
        // Without `/proc`, the only way to read the umask is to set it.
        Self(shown.unwrap_or_else(|| Self(0o077).during(|before| before.0)))
    }

    /// Calls `work`, with the umask that it replaces, and then restores that.
    pub fn during<T>(self, work: impl FnOnce(Self) -> T) -> T {
        os::unshare_folder_and_umask();
        let before = os::set_umask(self.0);
        let done = work(Self(before));
        os::set_umask(before);
        done
    }
}
