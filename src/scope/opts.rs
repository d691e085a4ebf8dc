//! What templates see as `opts`.

use std::sync::Arc;

use brine_data::{Dict, dict};

use super::{Role, Scope};

/// The master's settings that bear on rendering, and that a host may know.
const SHARED: [&str; 9] = [
    "jid",
    "jinja_env",
    "jinja_sls_env",
    "pillar_merge_lists",
    "pillar_raise_on_missing",
    "pillar_source_merging_strategy",
    "renderer",
    "state_top",
    "failhard",
];

impl Scope {
    pub fn opts(&self) -> Arc<Dict> {
        self.opts.get_or_init(|| Arc::new(self.build_opts())).clone()
    }

    fn build_opts(&self) -> Dict {
        let project = self.project();
        let mut opts = dict! {
            "config_dir" => "/etc/salt",
            "cachedir" => "/var/cache/salt/minion",
            "file_client" => "local",
            "hash_type" => "sha256",
            "master" => "salt",
            "renderer" => "jinja|yaml",
            // Formulas take `salt-call` under a master that is not salt-ssh for a host where `config.get` can merge.
            "__cli" => "salt-call",
            "__role" => "minion",
        };
        opts.extend(SHARED.into_iter().filter_map(|key| Some((key.into(), project.config.raw(key)?.clone()))));
        let mut master = dict! { "__cli" => "brine" };
        if self.role != Role::Host {
            opts.extend(
                dict! { "file_roots" => project.files.describe(), "pillar_roots" => project.pillar_files.describe() },
            );
            master.extend(project.config.public());
        }
        if self.runs_here() && self.role != Role::Host {
            opts.extend(master.clone());
        }
        opts.insert("__master_opts__", master);
        opts.extend(
            self.remote.iter().filter_map(|remote| remote.entry().ok()).flat_map(|entry| entry.minion_opts.clone()),
        );
        opts.extend(dict! {
            "id" => self.id(),
            "test" => self.is_test(),
            "saltenv" => self.configured_saltenv(),
            "pillarenv" => self.pillar.env.as_ref(),
        });
        opts
    }
}
