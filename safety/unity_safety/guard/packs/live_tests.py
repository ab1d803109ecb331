"""A test run that the command itself points at a production database. Tests empty the tables that they use."""

import os
import re
from collections.abc import Iterator

from unity_safety.guard.finding import Finding, spelled
from unity_safety.guard.packs.words import TEST_WORDS, parts_of
from unity_safety.guard.scene import Scene
from unity_shell.call import READS, Call

_RUNNERS = {
    "pytest", "py.test", "unittest", "tox", "nox", "jest", "vitest", "mocha", "ava", "playwright", "cypress", "rspec",
    "phpunit", "pest", "behave", "cucumber",
}  # fmt: skip
_PRODUCTION = {"prod", "production"}
_OF_A_DATABASE = r"(?i)database|(?:^|_)db(?:_|$)|^pg|postgres|mysql|mongo|redis|dsn|sql"
_DATABASE_URL = r"(?i)\b(?:postgres|mysql|mariadb|mongodb|redis|mssql|sqlserver)[\w+]*://\S+"
# The guard does not know these values, but their names tell.
_BY_NAME = r"(?i)(\w+)=[\"']?\$\{?((?:\w+_)?prod(?:uction)?(?:_\w+)?)\b|\.env\.prod(?:uction)?(?![\w.])"
INSTEAD = "Tests often empty the tables that they use. Point them at a database of their own."


def findings(scene: Scene) -> Iterator[Finding]:
    for call in filter(_runs_tests, scene.trace.calls):
        if not scene.allows(call) and (sign := _sign_of_production(call) or _named_sign(scene)):
            harm = "run tests against what looks like a production database"
            yield Finding("database", f"{spelled(call)}, with {sign}", call, harm=harm, instead=INSTEAD)


def _runs_tests(call: Call) -> bool:
    operands = [arg for arg in call.args if not arg.startswith("-")]
    subcommand = operands[1:2] if operands[:1] == ["run"] else operands[:1]
    is_subcommand = any(word.partition(":")[0] in ("test", "e2e") for word in subcommand)
    return call.name in _RUNNERS or (is_subcommand and call.footprint != READS)


def is_pointed_elsewhere(call: Call) -> bool:
    """Whether the command gives it a database that is not the tests'. That overrides a test environment's own."""
    has_url = any("://" in value and "redis" not in value for _, value, _ in _databases_given(call))
    return has_url or bool(_sign_of_production(call))


def _sign_of_production(call: Call) -> str:
    named = (f"{name} at {place}" for name, _, place in _databases_given(call) if _PRODUCTION & set(parts_of(place)))
    return next(named, "")


def _databases_given(call: Call) -> Iterator[tuple[str, str, str]]:
    """Each setting's name, its value, and that without a login. Files and what is named for tests are left out."""
    given = {name: value for name, value in call.env.items() if os.environ.get(name) != value}
    values = {name: value for name, value in given.items() if re.search(_OF_A_DATABASE, name)}
    urls = [("its database", url) for arg in call.args for url in re.findall(_DATABASE_URL, arg)]
    for name, value in [*values.items(), *urls]:
        place = value.rpartition("@")[2].partition("?")[0]
        is_file = "sqlite" in value or value.startswith("file:")
        if not is_file and TEST_WORDS.isdisjoint(parts_of(place.rpartition("/")[2])):
            yield name, value, place


def _named_sign(scene: Scene) -> str:
    for found in re.finditer(_BY_NAME, scene.action.command):
        if found[1] and re.search(_OF_A_DATABASE, found[1]):
            return f"{found[1]} from ${found[2]}"
        readers = (each for each in scene.trace.calls if any(found[0] in arg for arg in each.args))
        is_sourced = re.search(rf"(?:source|\.)\s+\S*{re.escape(found[0])}", scene.action.command)
        if not found[1] and (is_sourced or any(each.footprint != READS for each in readers)):
            return found[0]
    return ""
