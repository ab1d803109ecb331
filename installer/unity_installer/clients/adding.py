"""Writing a client's file, and giving it back. A record keeps what the file was before."""

import contextlib
import os
from pathlib import Path

from unity_core import files
from unity_core.claude.handlers import HOOK_PROGRAM
from unity_core.clients import Client
from unity_core.errors import UnityError
from unity_core.system import folders, platforms
from unity_installer import locking
from unity_installer.blobs import OWNER_ONLY
from unity_installer.clients import commented_json, entries


def text_of(path: str) -> str:
    """With its line ends and any byte-order mark. Empty if there is no file."""
    try:
        if os.path.getsize(path) > files.MAX_JSON_BYTES:
            raise UnityError(f"{path} is larger than the limit of {files.MAX_JSON_BYTES >> 20} MB.")
        return Path(path).read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise UnityError(f"{path} is not UTF-8 text.", fix="Save it as UTF-8, then run this again.") from None


def is_added(client: Client) -> bool:
    """Also if the hooks have since been taken out by hand."""
    has_record = files.read_state(_record_path(client)).get("path") == client.hooks_path
    return has_record or HOOK_PROGRAM in files.read_text(client.hooks_path)


def add(client: Client) -> bool:
    """Whether anything had to change."""
    if platforms.WINDOWS:
        raise UnityError(f"Unity does not serve {client.title} on Windows.", fix="Use both inside WSL.")
    path = client.hooks_path
    with _lock():
        before = text_of(path)
        after = entries.added(client, before)
        if not entries.are_in(client, before):
            missing = [str(each) for each in (Path(path), *Path(path).parents) if not os.path.lexists(each)]
            record = {"format": 1, "path": path, "original": before, "made": missing}
            files.write_atomic(_record_path(client), files.dump_json(record), mode=OWNER_ONLY, durable=True)
        if after != before:
            files.write_atomic(path, after, durable=True)
    return after != before


def remove(client: Client) -> bool:
    """Whether the file had Unity's hooks. What the user has changed since stays."""
    if not is_added(client):
        return False
    with _lock():
        path, record = client.hooks_path, files.read_state(_record_path(client))
        record = record if record.get("path") == path else {}
        before, original = text_of(path), record.get("original", "")
        if had_them := entries.are_in(client, before):
            after = entries.removed(client, before, original)
            was_blank = not commented_json.parse(original, path) and "{" not in original
            if commented_json.is_same_but_for_spacing(after, original + ("\n{}" if was_blank else "")):
                after = original
            if after or not (path in record.get("made", ()) or entries.is_plugin(client)):
                files.write_atomic(path, after, durable=True)
            else:
                _delete(path, record.get("made", ()))
        if record:
            files.remove(_record_path(client))
    return had_them


def _delete(path: str, made: list[str]) -> None:
    files.remove(path)
    for folder in made:
        with contextlib.suppress(OSError):  # Unless it is empty, the client has put it to use.
            os.rmdir(folder)


def _record_path(client: Client) -> str:
    return folders.state("clients", f"{client.name}.json")


def _lock() -> contextlib.AbstractContextManager[None]:
    return locking.held(Path(folders.state("locks", "clients.lock")))
