"""Reading a pack. Importing a YAML parser costs more than a whole hook, so a pack is compiled as a module is."""

from __future__ import annotations

import os
from functools import lru_cache

from unity_core import cache
from unity_safety.guard.packs import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class PackEntry:
    """One entry of a pack. A field that takes several values has one on each line."""

    def __init__(self, fields: dict[str, str], rule: str) -> None:
        self.rule = fields.get("rule", rule)
        self.programs = fields["programs"].split()
        self.runs = fields.get("runs", "").splitlines()
        self.unless = fields.get("unless", "").splitlines()
        self.unless_set = [pair.partition("=") for pair in fields.get("unless_set", "").split()]
        self.confirmed = fields.get("confirmed", "").splitlines()
        self.args_from = fields.get("args_from", "").split()
        self.check = fields.get("check", "")
        self.would = fields.get("would", "")
        self.instead = fields.get("instead", "")
        # What the checks need.
        self.text_options = fields.get("text", "").split()
        self.file_options = fields.get("files", "").split()
        self.dialect = fields.get("dialect", "")
        self.says = fields.get("says", "").splitlines()
        self.names = fields.get("names", "").split()

    def is_for(self, program: str) -> bool:
        return program in self.programs or self.programs == ["*"]


def entries(pack: str) -> list[PackEntry]:
    content = _loaded(pack)
    return [PackEntry(fields, content["rule"]) for fields in content["entries"]]


def dry_runs(pack: str, program: str) -> list[str]:
    """The patterns under which the program only says what it would do."""
    by_programs: dict[str, str] = _loaded(pack).get("dry_runs", {})
    return [line for names, lines in by_programs.items() if program in names.split() for line in lines.splitlines()]


@lru_cache
def _loaded(pack: str) -> Any:
    return load(pack)


def load(pack: str) -> Any:
    """The compiled copy lies beside Python's own."""
    with open(os.path.join(FOLDER, f"{pack}.yml"), "rb") as file:
        source = file.read()
    path = os.path.join(FOLDER, "__pycache__", f"{pack}.json")
    if (content := cache.recall(path, source)) is None:
        from ruamel.yaml import YAML

        content = YAML(typ="base").load(source)
        cache.keep(path, source, content, mode=None)
    return content


def make_index() -> dict[str, str]:
    """Each program that a pack names, with that pack."""
    index: dict[str, str] = {}
    for pack in [name.removesuffix(".yml") for name in os.listdir(FOLDER) if name.endswith(".yml")]:
        for program in {program for entry in entries(pack) for program in entry.programs} - {"*"}:
            if index.setdefault(program, pack) != pack:
                raise ValueError(f"{program} is in two packs, {index[program]} and {pack}.")
    return dict(sorted(index.items()))
