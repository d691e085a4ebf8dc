//! The settings of `gitfs_remotes` and of the git pillar.
//!
//! Most are an option of a remote with a prefix, such as `gitfs_root`, and hold for each remote that lacks its own.

use std::path::PathBuf;

use brine_data::Value;

use crate::config::Located;
use crate::config::schema::{Group, Setting, settings};
use crate::config::values::{Names, Seconds};

settings! {
    Git, "Git" {
        /// The repositories of the `gitfs` backend: each a URL, or a URL with a list of options
        gitfs_remotes: Located<Value>;
        /// Environments, each with its `ref`, `root` or `mountpoint`, for all remotes
        gitfs_saltenv: Located<Value>;
        /// The branch of a pillar remote that names none
        git_pillar_branch: String = "master";
        /// A pillar remote sees the files of the others of its environment
        git_pillar_includes: bool = true;
        /// Seconds without progress after which a fetch is given up
        git_timeout: Located<Seconds> = 30;
    }
}

settings! {
    /// What holds for one remote. Its keys have no prefix, and so are no settings by themselves.
    RemoteOptions, "Options of a git remote" {
        /// The ref of the environment `base`
        base: String = "master";
        /// The ref that stands in for a missing one
        fallback: Option<String>;
        /// The ref of every environment
        all_saltenvs: Option<String>;
        /// The folder of the repository to serve
        root: Located<String> = "";
        /// The folder below which it appears
        mountpoint: Located<String> = "";
        /// Environments with their own `ref`, `root` or `mountpoint`
        saltenv: Located<Value>;
        /// The only environments to serve
        saltenv_whitelist: Names;
        /// Environments not to serve
        saltenv_blacklist: Names;
        /// A ref is no environment by its name alone
        disable_saltenv_mapping: bool;
        /// What a ref may be, in order
        ref_types: Located<Names> = "branch, tag, sha";
        /// The pillar environment
        env: Option<String>;
        /// What to fetch
        refspecs: Names = "+refs/heads/*:refs/remotes/origin/*, +refs/tags/*:refs/tags/*";
        /// For HTTPS
        user: Option<String>;
        /// For HTTPS
        password: Option<String>;
        /// Send them over plain HTTP too
        insecure_auth: bool;
        /// Check the server's certificate
        ssl_verify: bool = true;
        /// For HTTP and HTTPS
        proxy: Option<String>;
        /// For SSH
        privkey: Option<PathBuf>;
        /// Of that key
        passphrase: Option<String>;
    }
}

const fn shared(key: &'static str, doc: &'static str) -> Setting {
    Setting::new(key, doc, &[])
}

const BASE: &str = "The ref of the environment `base` [default: master]";
const FALLBACK: &str = "The ref that stands in for a missing one";
const ROOT: &str = "The folder of each repository to use";
const REF_TYPES: &str = "What a ref may be, in order [default: branch, tag, sha]";
const REFSPECS: &str = "What to fetch [default: all branches and tags]";
const LOGIN: &str = "For HTTPS";
const INSECURE_AUTH: &str = "Send the password over plain HTTP too";
const SSL_VERIFY: &str = "Check the server's certificate [default: true]";
const PROXY: &str = "The proxy for HTTP and HTTPS";
const PRIVKEY: &str = "The key for SSH";
const PASSPHRASE: &str = "Of that key";
const PUBKEY: &str = "No effect: ssh needs only the private key";
const DEPTH: &str = "No effect: the whole history is fetched";
const INTERVAL: &str = "No effect: each command fetches";
const PROVIDER: &str = "No effect: brine runs `git`";
const LOCK: &str = "No effect: the cache is always locked";

/// The [`RemoteOptions`] that a `gitfs` remote inherits.
pub const GITFS_DEFAULTS: Group = Group {
    title: "Git: for each of gitfs_remotes, which may have its own without the prefix",
    settings: &[
        shared("gitfs_base", BASE),
        shared("gitfs_fallback", FALLBACK),
        shared("gitfs_root", ROOT),
        shared("gitfs_mountpoint", "The folder of `salt://` below which the files appear"),
        shared("gitfs_saltenv_whitelist", "The only environments to serve: names, globs or regular expressions"),
        shared("gitfs_saltenv_blacklist", "Environments not to serve"),
        shared("gitfs_disable_saltenv_mapping", "A branch or tag is no environment by its name alone"),
        shared("gitfs_ref_types", REF_TYPES),
        shared("gitfs_refspecs", REFSPECS),
        shared("gitfs_user", LOGIN),
        shared("gitfs_password", LOGIN),
        shared("gitfs_insecure_auth", INSECURE_AUTH),
        shared("gitfs_ssl_verify", SSL_VERIFY),
        shared("gitfs_proxy", PROXY),
        shared("gitfs_privkey", PRIVKEY),
        shared("gitfs_passphrase", PASSPHRASE),
        shared("gitfs_pubkey", PUBKEY),
        shared("gitfs_depth", DEPTH),
        shared("gitfs_update_interval", INTERVAL),
        shared("gitfs_provider", PROVIDER),
        shared("gitfs_global_lock", LOCK),
    ],
};

/// The [`RemoteOptions`] that a remote of the git pillar inherits.
pub const GIT_PILLAR_DEFAULTS: Group = Group {
    title: "Git: for each remote of the git pillar, which may have its own without the prefix",
    settings: &[
        shared("git_pillar_base", BASE),
        shared("git_pillar_env", "The pillar environment [default: the branch's name]"),
        shared("git_pillar_fallback", FALLBACK),
        shared("git_pillar_root", ROOT),
        shared("git_pillar_ref_types", REF_TYPES),
        shared("git_pillar_refspecs", REFSPECS),
        shared("git_pillar_user", LOGIN),
        shared("git_pillar_password", LOGIN),
        shared("git_pillar_insecure_auth", INSECURE_AUTH),
        shared("git_pillar_ssl_verify", SSL_VERIFY),
        shared("git_pillar_proxy", PROXY),
        shared("git_pillar_privkey", PRIVKEY),
        shared("git_pillar_passphrase", PASSPHRASE),
        shared("git_pillar_pubkey", PUBKEY),
        shared("git_pillar_depth", DEPTH),
        shared("git_pillar_update_interval", INTERVAL),
        shared("git_pillar_provider", PROVIDER),
        shared("git_pillar_global_lock", LOCK),
        shared("git_pillar_verify_config", "No effect: the settings are always checked"),
        shared("git_pillar_disable_saltenv_mapping", "No effect, as in Salt"),
    ],
};
