"""How a project most likely runs its tests, by the files at its root. It is only ever offered, never run unasked."""

import os
import re
from typing import NamedTuple

from unity_core import files

MAX_CHARACTERS = 1 << 20


class Sign(NamedTuple):
    file: str
    holding: str  # A pattern that the file must match; empty if it is enough that it exists.
    command: str


# What the project wrote for itself comes before what its language implies.
SIGNS = (
    Sign("Makefile", r"(?m)^test\s*:(?!=)", "make test"),
    Sign("justfile", r"(?m)^test\b.*:(?!=)", "just test"),
    Sign("scripts/test", "", "scripts/test"),
    Sign("script/test", "", "script/test"),
    Sign("package.json", r'"test"\s*:\s*"(?!echo )', "{node} test"),
    Sign("Cargo.toml", "", "cargo test"),
    Sign("go.mod", "", "go test ./..."),
    Sign("pytest.ini", "", "{python}pytest"),
    Sign("conftest.py", "", "{python}pytest"),
    Sign("tests/conftest.py", "", "{python}pytest"),
    Sign("pyproject.toml", "pytest", "{python}pytest"),
    Sign("setup.cfg", "pytest", "{python}pytest"),
    Sign("tox.ini", r"\[testenv", "tox"),
    Sign("manage.py", "", "{python}python manage.py test"),
    Sign("gradlew", "", "./gradlew test"),
    Sign("mvnw", "", "./mvnw test"),
    Sign("pom.xml", "", "mvn test"),
    Sign("mix.exs", "", "mix test"),
    Sign(".rspec", "", "bundle exec rspec"),
    Sign("Rakefile", "", "bundle exec rake test"),
    Sign("composer.json", r'"test"\s*:', "composer test"),
    Sign("Package.swift", "", "swift test"),
    Sign("deno.json", "", "deno test"),
    Sign("Makefile", r"(?m)^check\s*:(?!=)", "make check"),
)
NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", ".venv/bin/python": ".venv/bin/"}


def likely_test_command(root: str) -> str:
    def exists(name: str) -> bool:
        return os.path.isfile(os.path.join(root, name))

    node = next((runner for name, runner in NODE_RUNNERS.items() if exists(name)), "npm")
    python = next((runner for name, runner in PYTHON_RUNNERS.items() if exists(name)), "")
    for sign in SIGNS:
        if exists(sign.file) and re.search(
            sign.holding, files.read_text(os.path.join(root, sign.file), MAX_CHARACTERS)
        ):
            return sign.command.format(node=node, python=python)
    return ""
