"""The LAWs about a path that does not exist yet: case-insensitive and no-tests."""

from __future__ import annotations

import os

from unity_core.session import yolo
from unity_hooks.laws.rulings import Rulings

CASE = "case-insensitive"


def check(rulings: Rulings, path: str, leaving: frozenset[str] = frozenset()) -> None:
    """`leaving` holds the paths that the same command moves or deletes first."""
    check_case(rulings, path, leaving)
    name = rulings.inside(path) or ""
    if rulings.in_force("no-tests"):
        from unity_hooks.laws.kinds import is_test

        if is_test(name) and yolo.is_on(rulings.event.session):
            rulings.remind("no-tests", "Keep this test only if nothing else can verify the task, and say why.")
        elif is_test(name):
            rulings.broken("no-tests", f"{name} is a new test. Run the change by hand and report what you saw instead.")


def check_case(rulings: Rulings, path: str, leaving: frozenset[str] = frozenset()) -> None:
    if os.path.lexists(path):
        return
    while not os.path.lexists(folder := os.path.dirname(path)) and folder != path:
        path = folder
    wanted = os.path.basename(path).lower()
    for neighbour in os.listdir(folder) if os.path.isdir(folder) else ():
        if neighbour.lower() == wanted and (twin := os.path.join(folder, neighbour)) not in leaving:
            _refuse_twin(rulings, path, twin)


def check_twins(rulings: Rulings, paths: list[str]) -> None:
    """Among the paths that one command creates."""
    spellings: dict[str, str] = {}
    for path in paths:
        if not os.path.lexists(path) and (twin := spellings.setdefault(path.lower(), path)) != path:
            _refuse_twin(rulings, path, twin)


def _refuse_twin(rulings: Rulings, path: str, twin: str) -> None:
    rulings.broken(
        CASE,
        f"{path} differs only in case from {twin}; on macOS and Windows they are one path. "
        f"Use the spelling {os.path.basename(twin)}, or another name.",
    )


def check_rename(rulings: Rulings, source: str, destination: str) -> None:
    in_place = os.path.dirname(source) == os.path.dirname(destination)
    if in_place and source != destination and source.lower() == destination.lower():
        import shlex

        old, step, new = (shlex.quote(path) for path in (source, f"{source}.renaming", destination))
        rulings.broken(
            CASE,
            f"A case-only rename takes two steps: git mv {old} {step} && git mv {step} {new} "
            "(plain mv if git does not track it).",
        )
