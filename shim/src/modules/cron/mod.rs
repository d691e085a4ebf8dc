//! The `cron` states and functions, which read and write users' crontabs with the `crontab` program.

mod crontab;
mod functions;
mod states;
