"""`__opts__`: what the controller says, over the defaults that a module takes for granted."""

import copy
import importlib
import os
import pwd
from typing import Any, Dict, Iterator, MutableMapping, Tuple

from . import real_salt
from .calls import current
from .file_client import cache_folder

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
        if key in self._defaults:
            return self._defaults[key]
        return call.opts.setdefault(key, copy.deepcopy(_usual()[key]))

    def __setitem__(self, key: Any, value: Any) -> None:
        current().opts[key] = value

    def __delitem__(self, key: Any) -> None:
        current().opts.pop(key, None)

    def __iter__(self) -> Iterator[Any]:
        # Salt's own code hands a copy of the options on, and expects the grains and the pillar in it.
        fetched = ON_DEMAND if real_salt.is_in_use() else ()
        return iter(dict.fromkeys([*current().opts, *self._defaults, *_usual(), *fetched]))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def user() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())


def _usual() -> Dict[str, Any]:
    usual = {**DEFAULTS, "user": user()}
    if not real_salt.is_in_use():
        return usual
    config = importlib.import_module("salt.config")
    of_master = config.DEFAULT_MASTER_OPTS if current().opts.get("__role") == "master" else {}
    # On a host, Salt's Jinja looks there for what the file client has fetched.
    fetched = {} if current().request["start"] else {"_caller_cachedir": cache_folder()}
    return {**config.DEFAULT_MINION_OPTS, **of_master, **usual, **fetched}


def with_salts_default(args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> Tuple[Tuple[Any, ...], Dict[str, Any]]:
    """For `config.get` and `config.option`. Salt's modules count on Salt's own defaults, which win over the caller's."""
    if not real_salt.is_in_use():
        return args, kwargs
    key, omits_opts = args[0], kwargs.get("omit_opts") or kwargs.get("omit_all")
    defaults = {**importlib.import_module("salt.modules.config").DEFAULTS, **({} if omits_opts else _usual())}
    if key not in defaults:
        return args, kwargs
    return (key, defaults[key], *args[2:]), {name: value for name, value in kwargs.items() if name != "default"}
