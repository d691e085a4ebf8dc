//! Users' crontabs.

mod crontab;
mod functions;
mod states;
