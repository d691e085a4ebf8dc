"""`__opts__`: what the controller says, over the defaults that a module takes for granted."""

import copy
import getpass
import importlib
from typing import Any, Dict, Iterator, MutableMapping

from . import real_salt
from .calls import current

# As on a host under salt-ssh. Where Salt is borrowed, its own defaults fill in the rest.
DEFAULTS: Dict[str, Any] = {
    "backup_mode": "",
    "conf_file": "/etc/salt/minion",
    "environment": None,
    "extension_modules": "/var/cache/salt/minion/extmods",
    "failhard": False,
    "features": {},
    "file_buffer_size": 262144,
    "file_roots": {"base": ["/srv/salt"]},
    "ipv6": None,
    "local": True,
    "log_level": "warning",
    "module_dirs": [],
    "pillar_merge_lists": False,
    "pillar_roots": {"base": ["/srv/pillar"]},
    "pillar_source_merging_strategy": "smart",
    "pki_dir": "/etc/salt/pki/minion",
    "providers": {},
    "renderer_blacklist": [],
    "renderer_whitelist": [],
    "root_dir": "/",
    "sock_dir": "/var/run/salt/minion",
    "state_aggregate": False,
    "state_output": "full",
    "state_top": "top.sls",
    "state_verbose": True,
    "transport": "zeromq",
}
# These are fetched only for a module that asks for them by name.
ON_DEMAND = ("grains", "pillar")


class Options(MutableMapping[Any, Any]):
    def __init__(self, defaults: Dict[Any, Any]) -> None:
        self._defaults = defaults

    def __getitem__(self, key: Any) -> Any:
        call = current()
        if key in call.opts:
            return call.opts[key]
        if key in ON_DEMAND:
            return getattr(call, key).whole()
        return call.opts.setdefault(key, copy.deepcopy(self._usual()[key])) if key not in self._defaults else self._defaults[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        current().opts[key] = value

    def __delitem__(self, key: Any) -> None:
        current().opts.pop(key, None)

    def __iter__(self) -> Iterator[Any]:
        # Salt's own code hands a copy of the options on, and expects the grains and the pillar in it.
        fetched = ON_DEMAND if real_salt.is_in_use() else ()
        return iter(dict.fromkeys([*current().opts, *self._defaults, *self._usual(), *fetched]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _usual(self) -> Dict[str, Any]:
        usual = {**DEFAULTS, "user": getpass.getuser()}
        if not real_salt.is_in_use():
            return usual
        config = importlib.import_module("salt.config")
        of_master = config.DEFAULT_MASTER_OPTS if current().opts.get("__role") == "master" else {}
        return {**config.DEFAULT_MINION_OPTS, **of_master, **usual}
