"""What Salt's steps of `file.managed` do that no message can carry: tuples, and a `ret` that changes in place."""

from typing import Any, Dict, Sequence

# The position of `ret` among the arguments of those that act.
RET_AT = {"file.manage_file": 2, "file.check_perms": 1}
TUPLES = {"file.get_managed", "file.check_managed", "file.check_managed_changes", "file.check_file_meta"}


def shaped(name: str, args: Sequence[Any], kwargs: Dict[str, Any], value: Any) -> Any:
    if name == "file.check_perms":
        return _in_place(name, args, kwargs, value[0]), value[1]
    if name == "file.manage_file":
        return _in_place(name, args, kwargs, value)
    return tuple(value) if name in TUPLES and isinstance(value, list) else value


def _in_place(name: str, args: Sequence[Any], kwargs: Dict[str, Any], new: Dict[str, Any]) -> Dict[str, Any]:
    """A state that ignores what is returned must still report the changes, and the failure."""
    ret = args[RET_AT[name]] if len(args) > RET_AT[name] else kwargs.get("ret")
    if not ret or not isinstance(ret, dict):
        return new
    if isinstance(ret.get("changes"), dict):
        ret["changes"].update(new.pop("changes"))
    ret.update(new)
    return ret
