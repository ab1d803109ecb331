"""`runs` of an own LAW: whether a program is given some words, in any order."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from unity_hooks.laws import spellings
from unity_hooks.shell.call import program_name
from unity_hooks.shell.marks import readable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.laws.own import Terms
    from unity_hooks.shell.call import Call

INTERPRETERS = ("bash", "sh", "zsh", "python", "node", "ruby", "perl", "php", "pwsh")
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
# After one of these, the words are not the package manager's own: `npm run install` is no `npm install`.
SCRIPT_RUNNERS = ("run", "run-script", "test", "start", "exec")
OWN_COMMANDS = ("install", "add", "publish", "update", "ci")


def breaches(programs: list[Call], terms: Terms) -> list[str]:
    found = []
    for call in programs:
        if any(_matches(call, command.words) for command in terms.runs) and not _is_sanctioned(call, terms.instead):
            where = f", in {call.script}" if call.script else ""
            found.append(f"It would run `{readable(' '.join(call.argv))[:200]}`{where}.")
    return found


def _matches(call: Call, law_words: list[str]) -> bool:
    program, words = program_name(law_words[0].replace("\\", "/")), law_words[1:]
    if (args := _arguments_of(program, call)) is None:
        return False
    operands = [word for word in words if not word.startswith("-")]
    if program == "git" and call.name == "git":
        from unity_hooks.shell.programs.git.line import GitLine

        line = GitLine(call)
        if operands and line.subcommand not in operands:
            return False  # `git stash push` is no `git push`.
        program, args = f"git {line.subcommand}", line.args
        words = [word for word in words if word != line.subcommand]
    elif operands and args and args[0] not in operands:
        runs_script = program in PACKAGE_MANAGERS and args[0] in SCRIPT_RUNNERS
        if args[0] == "help" or (runs_script and (args[1:2] != operands or operands[0] in OWN_COMMANDS)):
            return False

    wanted, given = spellings.wanted(words, program), spellings.given(args, program)
    if wanted and "--help" in given - wanted:
        return False
    return all(word in given or any(_stands_for(arg, word, program) for arg in given) for word in wanted)


def _arguments_of(program: str, call: Call) -> list[str] | None:
    """None if the call is not to that program. It may be through an interpreter, as in `python -m pip`."""
    if _is_named(call.name, program):
        return call.args
    if (program, call.name) == ("docker", "docker-compose"):
        return ["compose", *call.args]
    if _unversioned(call.name) in INTERPRETERS:
        for position, word in enumerate(call.args, 1):
            if not word.startswith("-"):
                return call.args[position:] if _is_named(program_name(word), program) else None
    return None


def _is_named(name: str, program: str) -> bool:
    return program in (name, _unversioned(name)) or ("*" in program and fnmatchcase(name, program))


def _unversioned(name: str) -> str:
    return name.rstrip("0123456789.")


def _stands_for(arg: str, word: str, program: str) -> bool:
    if "*" in word:
        return fnmatchcase(arg, word)
    # Git takes the start of a long option. One that ends at a dash, like --force, is most likely an option itself.
    shortened = word.startswith(arg) and not word[len(arg) :].startswith(("-", "="))
    return program.startswith("git ") and arg.startswith("--") and len(arg) > 3 and "=" not in word and shortened


def _is_sanctioned(call: Call, instead: str) -> bool:
    """Whether it runs by way of what the LAW tells the model to use, as pytest does in `make test`."""
    parent = call.parent
    while parent:
        operands = [word for word in parent.args if not word.startswith("-")]
        # `npm run` alone would let every script through.
        named = operands[:2] if operands[:1] == ["run"] and call.script else operands[:1]
        paths = [word for word in (parent.executable, *operands[:1]) if re.search(r"^\.?/|\w\.\w", word)]
        ways = [" ".join([parent.name, *named])] if named else []
        for way in (*ways, *map(program_name, paths)):
            if re.search(rf"(?<![\w-]){re.escape(way)}(?![\w-])", instead):
                return True
        parent = parent.parent
    return False
