"""A database or containers that a script sets up and tears down for its tests. The script's own name proves nothing."""

import re

from unity_safety.guard.packs import inputs
from unity_safety.guard.packs.words import TEST_WORDS, parts_of
from unity_shell import paths
from unity_shell.call import Call
from unity_shell.machine import HOST

_TELLING_VARIABLES = ("NODE_ENV", "APP_ENV", "DATABASE_URL", "PGDATABASE")
_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
# Their own check finds out whether the environment that they name exists.
_LARAVEL = ("artisan", "sail")


def is_test_fixture(call: Call, rule: str) -> bool:
    if call.machine.kind == HOST or call.name in _LARAVEL:
        return False
    if rule == "containers":
        is_compose = call.name.endswith("-compose") or "compose" in call.args
        return _is_project_of_the_tests(call) if is_compose else _names_tests(call.args)
    return rule == "database" and _names_tests(_words_about_the_database(call))


def _names_tests(texts: list[str]) -> bool:
    return not TEST_WORDS.isdisjoint(parts_of(" ".join(texts)))


def _words_about_the_database(call: Call) -> list[str]:
    texts = [call.env.get(name, "") for name in _TELLING_VARIABLES]
    programs: set[str] = set()
    caller: Call | None = call
    while caller:
        programs.update([caller.program.path] if caller.program else [], [caller.script])
        is_shell = "-c" in caller.args[:1] and caller is not call  # It holds the rest of the script too.
        for arg in caller.args if caller.script and not is_shell else ():
            path = caller.resolve(arg.rpartition("=")[2])
            # Tools fall back on `.env` without a word.
            is_missing_env = paths.name_of(path).startswith(".env") and not caller.machine.disk.is_file(path)
            if path not in programs and not is_missing_env:
                texts.append(arg)
        caller = caller.parent
    return texts


def _is_project_of_the_tests(call: Call) -> bool:
    """Compose tells volumes apart by the project's name, so another file in the same folder may hold the same ones."""
    if name := [*inputs.values(call.args, ["-p", "--project-name"]), call.env.get("COMPOSE_PROJECT_NAME", "")][0]:
        return _names_tests([name])
    before_command = call.args[: next((at for at, arg in enumerate(call.args) if arg in ("down", "rm", "up")), None)]
    named = list(inputs.values(before_command, ["-f", "--file"])) or call.env.get("COMPOSE_FILE", "").split(":")
    files = [call.resolve(name) for name in named if name]
    folder = paths.parent(files[0]) if files else call.resolve(".")
    usual = [paths.join(folder, name) for name in _COMPOSE_FILES]
    texts = [call.read(path) for path in files or usual]
    if declared := [name for text in texts for name in re.findall(r"(?m)^name:(.*)", text)]:
        return _names_tests(declared[-1:])
    has_own_file = files or any(map(call.machine.disk.is_file, usual))
    if has_own_file and paths.name_of(folder).lower() in TEST_WORDS:
        return True
    if not files or not all(_names_tests([paths.name_of(path)]) for path in files):
        return False
    return set().union(*map(_volumes, texts)).isdisjoint(name for path in usual for name in _volumes(call.read(path)))


def _volumes(text: str) -> set[str]:
    """The keys under `volumes` at the top of a compose file, with any settings of theirs."""
    section = re.search(r"(?m)^volumes:(.*(?:\n(?:[ \t#].*)?$)*)", text.replace("\r", ""))
    return set(re.findall(r"([\w.-]+)[\"']?:", section[1])) - {"driver", "name", "external"} if section else set()
