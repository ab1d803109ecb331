"""`runs` of an own LAW: whether a program is given some words, in any order."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from unity_safety.laws import spellings
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Breach
from unity_safety.laws.terms import INTERPRETERS, Command, Terms
from unity_shell.call import Call, program_name
from unity_shell.effects import Push
from unity_shell.marks import readable
from unity_shell.programs.git.line import GitLine

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
# After one of these, the words are not the package manager's own: `npm run install` is no `npm install`.
SCRIPT_RUNNERS = ("run", "run-script", "test", "start", "exec")
OWN_COMMANDS = ("install", "add", "publish", "update", "ci")


def breaches(tool_call: ToolCall, terms: Terms) -> Iterator[Breach]:
    if not terms.runs or not tool_call.programs:
        return
    implied = {push.call: _left_unsaid(push) for push in tool_call.of(Push)}
    # What a container or another machine is to run, as `git push` in `docker run image git push`.
    passed_on = {call.parent: call for call in tool_call.programs if call.remote and call.parent}
    for call in tool_call.programs:
        matching = [
            command for command in terms.runs if _matches(call, command, implied.get(call, []), passed_on.get(call))
        ]
        if not matching or any(command.excludes for command in matching) or _is_sanctioned(call, terms.instead):
            continue
        if not terms.branches or terms.holds_on(tool_call.branch_at(call, call.cwd or "")):
            where = f", in {call.script}" if call.script else ""
            yield Breach(f"It would run `{readable(' '.join(call.argv))[:200]}`{where}.")


def _left_unsaid(push: Push) -> list[str]:
    """On main, a bare `git push` is `git push origin main`."""
    branches = [ref.branch for ref in push.targets]
    if not branches and push.sources == ["HEAD"] and push.on_branch:
        branches = [push.on_branch]
    return [push.remote or "origin", *branches]


def _matches(call: Call, command: Command, implied: list[str], passed_on: Call | None) -> bool:
    program, words = program_name(command.words[0].replace("\\", "/")), command.words[1:]
    if (args := _arguments_of(program, call)) is None:
        return False
    if not all(name in call.env and fnmatchcase(call.env[name], value) for name, value in command.variables.items()):
        return False
    if program == "yarn" and all(arg.startswith("-") for arg in args) and {"-v", "--version", "-h"}.isdisjoint(args):
        args = ["install", *args]
    operands = [word for word in words if not word.startswith("-")]
    if passed_on and operands and passed_on.args.count(operands[0]) == args.count(operands[0]) > 0:
        return False
    if program == "git" and call.name == "git":
        line = GitLine(call)
        if operands and line.subcommand not in operands:
            return False  # `git stash push` is no `git push`.
        program, args = f"git {line.subcommand}", line.args
        words = [word for word in words if word != line.subcommand]
    elif operands and args and args[0] not in operands:
        runs_script = program in PACKAGE_MANAGERS and args[0] in SCRIPT_RUNNERS
        if args[0] == "help" or (runs_script and (args[1:2] != operands or operands[0] in OWN_COMMANDS)):
            return False

    wanted, given = spellings.wanted(words, program), spellings.given(args, program) | set(implied)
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
