//! Every setting, once. These declarations give the typed values, the flags, the help and the reference.

mod calling;
mod connecting;
mod git;
mod history;
mod output;
mod project;
mod python;
mod queue;
mod review;
mod running;
mod secrets;
mod tree;

pub use calling::{
    ARGS_STDIN, CALL_FLAGS, CALL_GROUPS, CALL_REFUSED, CALL_WITHOUT_EFFECT, Calling, Masterless, NEEDS_MASTER,
};
pub use connecting::Connecting;
pub use git::{GIT_PILLAR_DEFAULTS, GITFS_DEFAULTS, Git, RemoteOptions};
pub use history::History;
pub use output::Output;
pub use project::{Includes, Loading, Project, WITHOUT_EFFECT};
pub use python::Python;
pub use queue::Queue;
pub use review::{Plans, Review};
pub use running::{Hosts, PerHost, Running, Safety, Targets};
pub use secrets::Secrets;
pub use tree::{Files, Jinja, Pillar, States};

use super::schema::{Group, Setting};

/// In the order of the reference.
pub const GROUPS: &[Group] = &[
    Loading::GROUP,
    Includes::GROUP,
    Project::GROUP,
    Targets::GROUP,
    Running::GROUP,
    Safety::GROUP,
    Review::GROUP,
    Plans::GROUP,
    PerHost::GROUP,
    Hosts::GROUP,
    Connecting::GROUP,
    Output::GROUP,
    History::GROUP,
    Files::GROUP,
    States::GROUP,
    Pillar::GROUP,
    Git::GROUP,
    GITFS_DEFAULTS,
    GIT_PILLAR_DEFAULTS,
    secrets::Vault::GROUP,
    Secrets::GROUP,
    Jinja::GROUP,
    Python::GROUP,
    Queue::GROUP,
    WITHOUT_EFFECT,
];

pub fn all() -> impl Iterator<Item = &'static Setting> {
    GROUPS.iter().flat_map(|group| group.settings)
}
