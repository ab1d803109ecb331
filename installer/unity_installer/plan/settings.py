"""The client's settings files as data: taken apart into entries, and merged three ways."""

import copy
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from unity_core import files
from unity_core.claude.handlers import HOOK_PROGRAM, hook_name
from unity_core.errors import UnityError
from unity_installer.blobs import Blob

MAX_DEPTH = 64
_NOUNS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_LOCATING = ("command", "args", "powershell")
# A broken handler of one of these makes the client drop the whole file. Any other is merely skipped.
_GATES = ("PreToolUse", "PermissionRequest")


class Key(NamedTuple):
    path: tuple[str, ...]
    item: str | None = None  # Which member of the list at `path`, if it is a list.

    @property
    def is_hook(self) -> bool:
        return self.path[0] == "hooks"


Settings = dict[str, Any]
Entries = dict[Key, Any]


def parse(blob: Blob | None, name: str) -> Settings:
    """Refuses what Unity could not merge into, or what would make the client drop the file's hooks."""
    settings = files.parse_object(blob.data, name) if blob else {}

    def expect(value: Any, kind: type, where: str) -> Any:
        if not isinstance(value, kind):
            raise UnityError(
                f"{name}: {where} must be {_NOUNS[kind]}, or Claude Code cannot use it.",
                fix="Fix that value, then run the command again.",
            )
        return value

    level: list[Any] = [settings]
    for _ in range(MAX_DEPTH):
        if not level:
            break
        containers = [value.values() if isinstance(value, dict) else value for value in level]
        level = [child for children in containers for child in children if isinstance(child, dict | list)]
    if level:
        raise UnityError(f"{name} is nested deeper than the limit of {MAX_DEPTH} levels.")
    try:
        json.dumps(settings, allow_nan=False)
    except ValueError:
        raise UnityError(f"{name} holds NaN or a number too large to write back.", fix="Fix that value.") from None
    expect(settings.get("env", {}), dict, "env")
    permissions = expect(settings.get("permissions", {}), dict, "permissions")
    for rules in ("allow", "ask", "deny"):
        expect(permissions.get(rules, []), list, f"permissions.{rules}")
    for event, groups in expect(settings.get("hooks", {}), dict, "hooks").items():
        for group in expect(groups, list, f"hooks.{event}"):
            handlers = expect(group, dict, f"each member of hooks.{event}").get("hooks")
            for handler in expect(handlers, list, f"hooks.{event}[].hooks"):
                kind = expect(handler, dict, f"each handler of hooks.{event}").get("type")
                if kind == "command" and event in _GATES:
                    expect(handler.get("command"), str, f"the command of each handler of hooks.{event}")
    return settings


def entries(settings: Settings) -> Entries:
    """Each value, list member and hook handler. A handler's entry includes its group's matcher."""
    return dict(_walk(settings, ()))


def unlike(settings: Settings, other: Settings) -> Entries:
    """The entries that `other` lacks, or has with another value."""
    others = entries(other)
    return {key: value for key, value in entries(settings).items() if key not in others or others[key] != value}


def from_entries(wanted: Entries) -> Settings:
    settings: Settings = {}
    for key, value in wanted.items():
        _add(settings, key, value)
    return settings


def merge(settings: Settings, base: Entries, wanted: Entries) -> tuple[Settings, Entries]:
    """Move a file from Unity's entries `base` to `wanted`. Gives the result and the entries that are now Unity's."""
    result, present = copy.deepcopy(settings), entries(settings)
    owned: Entries = {}
    for key in (base.keys() - wanted.keys()) & present.keys():
        if present[key] == base[key] or hook_name(present[key]) is not None:
            _remove(result, key)
    for key, value in wanted.items():
        if key not in present:
            # A value or permission that the user removed stays removed. Hooks come back, like deleted files.
            if (key in base and hook_name(value) is None) or _add(result, key, value):
                owned[key] = value
        elif key in base:
            owned[key] = value
            if (merged := _merge_value(base[key], present[key], value)) != present[key]:
                _remove(result, key)
                _add(result, key, merged)
    return result, owned


def _merge_value(base: Any, mine: Any, fresh: Any) -> Any:
    if mine == base:
        return fresh
    if hook_name(mine) is None or hook_name(fresh) is None:
        return mine
    # The user tuned Unity's wiring, a timeout for example. Where the program lies stays Unity's to say.
    tuned = {name: value for name, value in mine.items() if value != base.get(name) and name not in _LOCATING}
    return fresh | tuned


def _walk(settings: Settings, path: tuple[str, ...]) -> Iterator[tuple[Key, Any]]:
    for name, value in settings.items():
        here = (*path, name)
        if path == ("hooks",):
            for group in value:
                for handler in group["hooks"]:
                    yield Key(here, _handler_identity(group, handler)), handler | _matcher(group)
        elif isinstance(value, list):
            yield from ((Key(here, _identity(member)), member) for member in value)
        elif isinstance(value, dict) and here != ("statusLine",):
            yield from _walk(value, here)
        else:
            yield Key(here), value


def _matcher(holder: Settings) -> Settings:
    return {"matcher": holder["matcher"]} if "matcher" in holder else {}


def _identity(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def _handler_identity(group: Settings, handler: Settings) -> str:
    name = hook_name(handler)
    return _identity(handler | _matcher(group)) if name is None else f"{HOOK_PROGRAM} {name}"


def _add(settings: Settings, key: Key, value: Any) -> bool:
    """False if a value of the user's is in the way."""
    *parents, name = key.path
    for parent in parents:
        child = settings.setdefault(parent, {})
        if not isinstance(child, dict):
            return False
        settings = child
    if key.item is None:
        return settings.setdefault(name, value) is value
    members = settings.setdefault(name, [])
    if not isinstance(members, list):
        return False
    if key.is_hook:
        value = _matcher(value) | {"hooks": [{field: part for field, part in value.items() if field != "matcher"}]}
    members.append(value)
    return True


def _remove(settings: Settings, key: Key, depth: int = 0) -> None:
    """Take an entry out, along with the containers that it leaves empty."""
    name = key.path[depth]
    if depth + 1 < len(key.path):
        _remove(settings[name], key, depth + 1)
    elif key.item is None:
        settings[name] = None
    elif key.is_hook:
        for group in list(settings[name]):
            others = [handler for handler in group["hooks"] if _handler_identity(group, handler) != key.item]
            if group["hooks"] and not others:
                settings[name].remove(group)
            group["hooks"] = others
    else:
        settings[name] = [member for member in settings[name] if _identity(member) != key.item]
    if not settings[name]:
        del settings[name]
