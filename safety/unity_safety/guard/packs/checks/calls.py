"""Checks of what a call is given, and of the calls around it."""

import re
from functools import lru_cache

from unity_safety.guard.packs import inputs
from unity_safety.guard.packs.live_tests import is_pointed_elsewhere
from unity_safety.guard.packs.loading import PackEntry
from unity_safety.guard.packs.use import Danger, Use
from unity_safety.guard.packs.words import TEST_WORDS, Words, parts_of
from unity_safety.guard.rules.credentials import is_secret
from unity_shell import paths
from unity_shell.call import Call
from unity_shell.marks import UNKNOWN, is_known
from unity_shell.process import Process
from unity_shell.trace import Trace

_FILTERS = ("grep", "egrep", "rg", "head", "tail", "jq", "fzf")

_LARAVEL_DATABASE = r"""(?m)^(DB_(?:CONNECTION|HOST|PORT|DATABASE|URL))=["']?([^\s"']*)"""


def after(use: Use, entry: PackEntry) -> Danger | None:
    """The call works through the whole of a list that an earlier one printed. `says` has `PROGRAM|PROGRAM PATTERN`."""
    for call in reversed(use.earlier_calls()):
        if call.name in _FILTERS:
            return None
        for programs, _, pattern in (line.partition(" ") for line in entry.says):
            if call.name in programs.split("|") and Words(call.args).fit(pattern):
                return Danger()
    return None


def whole_input(use: Use, entry: PackEntry) -> Danger | None:
    """All of the call's input is spelled out in the command, so none of it is what was there before."""
    return Danger() if is_known(use.call.read_input()) else None


def shown(use: Use, entry: PackEntry) -> Danger | None:
    """What the call prints reaches the model."""
    return Danger() if isinstance(use.call, Process) and use.call.output.reaches_model(complete=False) else None


def into_shell(use: Use, entry: PackEntry) -> Danger | None:
    """What the call downloads is run by one of the entry's `names`, so the guard never sees it."""
    call = use.call
    if call.script or not isinstance(call, Process):  # A project's own set-up script is the team's choice.
        return None
    later = use.later_calls()
    shells = [each for each in later if each.name in entry.names and later[0] in (each, each.parent)]
    return Danger() if not call.output.is_shown and any(map(_runs_unseen_script, shells)) else None


def _runs_unseen_script(shell: Call) -> bool:
    args = shell.args
    if args[:2] == ["-c", UNKNOWN] or "".join(args[:1]).startswith("/dev/fd/"):
        return True
    only_switches = all(arg.startswith("-") and not arg.startswith("-m") for arg in args)
    return ("-s" in args or args[:1] == ["-"] or only_switches) and shell.stdin is None


def replaces_file(use: Use, entry: PackEntry) -> Danger | None:
    """The call is given input with which to answer its own question about overwriting a file that exists."""
    call = use.call
    for path in map(call.resolve, inputs.values(use.args, entry.file_options)):
        if call.input and call.machine.disk.is_real_file(path) and not use.scene.places.is_disposable(path):
            return Danger(path)
    return None


def key_file(use: Use, entry: PackEntry) -> Danger | None:
    """The call is given a private key or a credential file to print or to send away."""
    names = [value.rpartition("@")[2] for value in inputs.values(use.args, entry.file_options)]
    paths = [use.call.resolve(name) for name in names]
    if "-" in names:
        paths += [file.path for file in inputs.piped_files(use)]
    return next((Danger(path) for path in paths if is_secret(path, use.call)), None)


def kept_container(use: Use, entry: PackEntry) -> Danger | None:
    """The call names a container that is not plainly a throwaway. The entry's `names` are the words that mark one."""
    if use.call.script:  # A project's script tidies up after itself.
        return None
    started = _started(use.scene.trace)
    start = next((at for at, arg in enumerate(use.args, 1) if arg in ("rm", "remove")), 0)
    named = [arg for arg in use.args[start:] if is_known(arg) and not arg.startswith("-") and arg not in started]
    return Danger() if any(parts_of(name).isdisjoint(entry.names) for name in named) else None


@lru_cache(maxsize=1)
def _started(trace: Trace) -> set[str]:
    return {name for call in trace.calls for name in inputs.values(call.args, ["--name"])}


def other_kinds(use: Use, entry: PackEntry) -> Danger | None:
    """An operand of the form KIND/NAME is of a kind that is not in the entry's `names`."""
    words = use.words
    named = [word for at, word in enumerate(words.operands) if "/" in word and at not in words.likely_values]
    return Danger() if any(word.partition("/")[0].partition(".")[0] not in entry.names for word in named) else None


def outside_laravel_tests(use: Use, entry: PackEntry) -> Danger | None:
    """Laravel reads `.env` if the environment has no file, and neither if its settings are cached."""
    call, disk = use.call, use.call.machine.disk
    databases = [call.env.get("DB_DATABASE", ""), *inputs.values(use.args, ["--database"])]
    if not TEST_WORDS.isdisjoint(parts_of(" ".join(databases))):
        return None
    name = [*inputs.values(use.args, ["--env"]), call.env.get("APP_ENV", "")][0]
    if name not in TEST_WORDS or is_pointed_elsewhere(call):
        return Danger()
    if not disk.is_file(call.resolve(f".env.{name}")):
        return Danger(instead=f"There is no .env.{name}, so Laravel would use the database in .env.")
    if disk.is_file(call.resolve("bootstrap/cache/config.php")):
        return Danger(instead=f"The settings are cached, so .env.{name} is not read. Run `artisan config:clear` first.")
    usual, for_tests = (set(re.findall(_LARAVEL_DATABASE, call.read(file))) for file in (".env", f".env.{name}"))
    if usual and usual == for_tests:
        return Danger(instead=f".env.{name} names the same database as .env. Give the tests one of their own.")
    return None


def remote_by_default(use: Use, entry: PackEntry) -> Danger | None:
    """Before version 4, wrangler worked on the account's data unless it was told `--local`."""
    call = use.call
    asked_for = [arg.partition("@")[2] for arg in (call.parent or call).args if arg.startswith("wrangler@")]
    folders = paths.lineage(call.resolve("."))
    manifests = (call.read(paths.join(folder, "node_modules/wrangler/package.json")) for folder in folders)
    installed = (version for text in manifests for version in re.findall(r'"version":\s*"([^"]*)', text))
    version = next(iter(asked_for), None) or next(installed, "")
    return Danger() if version.lstrip("^~").partition(".")[0] in ("1", "2", "3") else None
