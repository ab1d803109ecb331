"""Whether Unity's hooks are in force in a client."""

import os
import shutil
from collections.abc import Iterator
from typing import Any

from unity_core import clients, projects
from unity_core.clients import Client
from unity_core.errors import UnityError
from unity_core.paths import is_within
from unity_installer.clients import adding, codex_trust, commented_json, entries
from unity_installer.doctor.problem import Problem
from unity_installer.target import Target


def in_project(target: Target) -> Iterator[Problem]:
    """For `unity doctor`."""
    for client in clients.OTHERS.values():
        if not adding.is_added(client):
            if shutil.which(client.name):
                problem = f"{client.title} is installed, but Unity does not serve it."
                yield Problem(problem, f"unity client add {client.name}", failing=False)
        elif target.project.installed and not projects.is_set_up_here(target.project):
            yield Problem(f"Unity does nothing in {client.title} until you install it in this clone.", "unity install")
        else:
            yield from problems(client, str(target.root))


def problems(client: Client, folder: str) -> list[Problem]:
    """Of a client that was added, for a session in this folder."""
    try:
        text = adding.text_of(client.hooks_path)
        if entries.added(client, text) != text:
            problem = f"Unity's hooks in {client.hooks_path} are missing, changed or out of date."
            return [Problem(problem, f"unity client add {client.name}")]
        found = list(_switched_off(client, folder))
        return found + list(_TRUST[client.name](client, folder) if client.name in _TRUST else ())
    except UnityError as error:
        return [Problem(error.problem, error.fix or "Correct that file.")]


def _switched_off(client: Client, folder: str) -> Iterator[Problem]:
    for path in dict.fromkeys([client.hooks_path, *client.settings_paths(folder)]):
        settings = _read(path) if path.endswith(".json") else {}
        switches = settings["hooksConfig"] if isinstance(settings.get("hooksConfig"), dict) else {}
        is_listed = any(entries.is_ours(client, command) for command in switches.get("disabled") or ())
        if settings.get("disableAllHooks") or switches.get("enabled") is False or is_listed:
            key = "disableAllHooks" if settings.get("disableAllHooks") else "hooksConfig"
            yield Problem(f"{path} switches off Unity's hooks in {client.title}.", f'Take "{key}" out of it.')


def _gemini_trust(client: Client, folder: str) -> Iterator[Problem]:
    """It asks for that by itself, and will not run headless without."""
    security = _read(client.hooks_path).get("security") or {}
    if (security.get("folderTrust") or {}).get("enabled") is False:
        return
    rules = {
        os.path.dirname(path) if rule == "TRUST_PARENT" else path: rule
        for path, rule in _read(client.path("trustedFolders.json")).items()
    }
    nearest = max((path for path in rules if is_within(folder, path)), key=len, default="")
    if rules.get(nearest) not in ("TRUST_FOLDER", "TRUST_PARENT"):
        problem = f"Gemini CLI runs no hook in a folder that you have not trusted, such as {folder}."
        yield Problem(problem, "Start `gemini` in your project, and trust the folder.", failing=bool(nearest))


def _read(path: str) -> dict[str, Any]:
    return commented_json.parse(adding.text_of(path), path)


_TRUST = {"codex": codex_trust.problems, "gemini": _gemini_trust}
