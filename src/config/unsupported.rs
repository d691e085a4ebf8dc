//! Salt's settings that would change files, pillar or rendering, and that brine lacks.

use brine_wire::Result;

use super::Config;

/// Each is refused unless it is off or empty.
const LACKING: &[&str] = &[
    "decrypt_pillar",
    "disabled_requisites",
    "external_nodes",
    "global_state_conditions",
    "master_tops",
    "module_dirs",
    "render_dirs",
    "renderer_blacklist",
    "renderer_whitelist",
    "states_dirs",
];

pub fn refuse(config: &Config) -> Result<()> {
    if let Some(key) = LACKING.iter().find(|key| config.flag(key)) {
        return Err(config.refuse(key, "brine lacks this setting, and results would differ without it"));
    }
    let backends: Vec<String> = config.get("fileserver_backend")?.unwrap_or_default();
    if let Some(backend) = backends.iter().find(|backend| *backend != "roots") {
        let name = if backend == "git" { "git (gitfs)" } else { backend };
        let problem = format!("brine lacks the backend {name}; put those files in a folder listed in file_roots");
        return Err(config.refuse("fileserver_backend", problem));
    }
    // Without that backend Salt passes over the remotes too, but their author expects them to be served.
    if backends.is_empty() && config.flag("gitfs_remotes") {
        return Err(config.refuse("gitfs_remotes", "brine lacks gitfs; list checkouts of them in file_roots"));
    }
    if config.flag("beacons") {
        tracing::warn!("beacons need an agent on the host, and brine has none; they are ignored");
    }
    Ok(())
}
