//! Facts about the host.
//!
//! Every state run collects them, so the quick ones come from files and system calls alone. Those that need DNS or
//! another program are only named, and looked up when something reads one.

pub mod custom;
mod hardware;
mod network;
mod os;
mod system;
mod virtualization;

use brine_data::{Dict, Value};
use brine_wire::{Grains, Identity};

/// With `slow`, also the grains that may wait for DNS or start a program. `python` is what `_grains` gave.
pub fn collect(identity: &Identity, python: Option<Dict>, slow: bool) -> Grains {
    let mut collector = Collector { grains: Grains::default(), slow };
    collector.add(os::collect());
    system::collect(&mut collector, &identity.id);
    collector.add(hardware::collect());
    collector.add(virtualization::collect());
    network::collect(&mut collector);

    // Of two grains with one name, the later wins.
    collector.add(python.unwrap_or_default());
    // Salt too goes on without a file that it cannot read. Changing such a file fails.
    collector.add(custom::read(identity).unwrap_or_default());
    collector.add(identity.grains.clone());

    let Grains { mut known, mut deferred } = collector.grains;
    known.insert("id", &identity.id);
    deferred.retain(|name| !known.contains_key(name.as_str()));
    Grains { known, deferred }
}

struct Collector {
    grains: Grains,
    slow: bool,
}

impl Collector {
    fn add(&mut self, grains: Dict) {
        self.grains.known.extend(grains);
    }

    /// Looks the grains up in a slow collection, and only names them in a quick one.
    fn add_slow(&mut self, names: &[&str], look_up: impl FnOnce() -> Dict) {
        if self.slow {
            self.add(look_up());
        } else {
            self.grains.deferred.extend(names.iter().map(ToString::to_string));
        }
    }
}

fn texts(items: impl IntoIterator<Item = impl ToString>) -> Value {
    items.into_iter().map(|item| item.to_string()).collect()
}

#[cfg(test)]
mod tests {
    use brine_data::dict;

    use super::*;

    #[test]
    fn a_grain_from_the_roster_is_never_looked_up() {
        let identity = Identity { id: "host1".into(), grains: dict! { "fqdn_ip6" => "given" }, ..Identity::default() };
        let grains = collect(&identity, None, false);
        assert_eq!(grains.known.get_str("fqdn_ip6"), Some("given"));
        assert!(!grains.deferred.contains(&"fqdn_ip6".into()));
        assert_eq!(grains.known.get("server_id"), Some(&9_739_237.into()));
    }
}
