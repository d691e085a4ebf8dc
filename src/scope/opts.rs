//! What templates see as `opts`.

use std::sync::Arc;

use brine_data::{Dict, dict};

use super::Scope;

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
        opts.extend(project.config.shown_to_hosts());
        if let Some(jid) = &project.config.project.jid {
            opts.insert("jid", jid);
        }

        // The controller's other settings, and its paths, are none of a host's business. Those of brine-call are its own.
        let is_masterless = project.config.minion.is_some();
        if !self.serves_host() || is_masterless {
            opts.insert("file_roots", project.files.describe());
            opts.insert("pillar_roots", project.pillar_files.describe());
        }
        if !is_masterless {
            let mut master = dict! { "__cli" => "brine" };
            if !self.serves_host() {
                master.extend(project.config.public());
                if self.runs_here() {
                    opts.extend(master.clone());
                }
            }
            opts.insert("__master_opts__", master);
        }
        if let Some(tree) = &self.pillar_tree {
            opts.insert("pillar_roots", tree.describe());
        }

        if let Some(entry) = self.entry() {
            opts.extend(entry.minion_opts.clone());
        }
        opts.extend(dict! {
            "id" => self.id(),
            "test" => self.is_test(),
            "saltenv" => self.configured_saltenv(),
            "pillarenv" => self.pillar.env.as_ref(),
        });
        opts
    }
}
