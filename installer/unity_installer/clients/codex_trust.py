"""Whether Codex would run Unity's hooks. It skips one that the user has not trusted, and only it can say which."""

import json
import subprocess
import threading
from collections.abc import Iterator
from subprocess import DEVNULL, PIPE
from typing import Any

from unity_core.clients import Client
from unity_installer.clients import entries
from unity_installer.doctor.problem import Problem

SECONDS = 30


def problems(client: Client, folder: str) -> Iterator[Problem]:
    try:
        listing = _list_hooks(folder)
    except (OSError, ValueError, LookupError) as error:
        problem = f"Codex did not say whether it runs Unity's hooks ({error})."
        yield Problem(problem, "Make sure that `codex` starts here, and is up to date.")
        return
    ours = [hook for hook in listing["hooks"] if entries.is_ours(client, hook.get("command"))]
    if len(ours) < len(client.events):
        said = "".join(f" {each}" for each in (*listing["errors"], *listing["warnings"]))
        yield Problem(
            f"Codex does not load Unity's hooks.{said}", f"See `features.hooks` in {client.path('config.toml')}."
        )
    elif not all(hook["enabled"] and hook["trustStatus"] in ("trusted", "managed") for hook in ours):
        yield Problem(
            "Codex skips Unity's hooks until you trust them, so nothing is guarded there yet.",
            "Start `codex`, and trust them in the review that it shows, or under /hooks.",
        )


def _list_hooks(folder: str) -> dict[str, Any]:
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "unity", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    with subprocess.Popen(
        ["codex", "app-server"], cwd=folder, text=True, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    ) as server:
        timer = threading.Timer(SECONDS, server.terminate)
        timer.start()
        try:
            # It leaves as soon as its input ends, so that stays open.
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            for message in map(json.loads, server.stdout or ()):
                if message.get("id") == 2:
                    return dict(message["result"]["data"][0])
            raise ValueError("it gave no answer")
        finally:
            timer.cancel()
