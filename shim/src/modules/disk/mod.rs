//! The `disk` functions and the `blockdev` states: disks, the space on them, their file systems and their settings.

mod blockdev;
pub mod device;
mod functions;
mod tuning;
