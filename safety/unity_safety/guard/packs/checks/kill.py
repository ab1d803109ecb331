"""Ending processes by one of the entry's `names`, which other work on the machine runs under too."""

from itertools import pairwise

from unity_safety.guard.packs.loading import PackEntry
from unity_safety.guard.packs.use import Danger, Use
from unity_shell import patterns
from unity_shell.arguments import Arguments
from unity_shell.call import Call
from unity_shell.marks import is_known

_PGREP_OPTIONS = (
    "-u -U -G -P -g -s -t -F -d -q -O -r --signal --euid --uid --group --parent --pgroup --session --terminal"
    " --pidfile --queue --older --runstates --ns --nslist --cgroup"
)
_NARROWING = ("-P", "-g", "-s", "-t", "-F", "-n", "--parent", "--pgroup", "--session", "--pidfile", "--newest")
_SEARCHES = ("pgrep", "pidof", "ps", "lsof", "fuser", "cat", "jobs", "get-process", "gps")
_FILTERS = ("grep", "egrep", "rg", "awk")
_MILD_SIGNALS = ("HUP", "USR1")
_RELOADING = {"nginx", "httpd", "apache2", "postgres", "dockerd"}
_EVERYTHING = "every process"


def by_broad_name(use: Use, entry: PackEntry) -> Danger | None:
    call = use.call
    # A server takes these as a sign to read its settings again.
    is_mild = any(arg.upper().lstrip("-").removeprefix("SIG") in _MILD_SIGNALS for arg in call.args[:2])
    if is_mild and not _RELOADING.isdisjoint(call.args):
        return None
    name = _killed(use, entry.names) if call.name in ("kill", "stop-process", "spps") else _sought(call, entry.names)
    return Danger(harm=f"end {name}, whoever started it") if name else None


def _killed(use: Use, broad: list[str]) -> str | None:
    args = use.call.args
    if args[:1] in (["-0"], ["-l"], ["-L"]) or args[:2] == ["-s", "0"]:
        return None
    targets = _without_signal(args)
    if "-1" in targets or (use.call.name == "kill" and "1" in targets):
        return _EVERYTHING
    if names := use.words.options.get("name") or use.words.options.get("processname"):
        return _first_broad([each for name in [*names, *use.words.operands] for each in name.split(",")], broad)
    if use.words.operands and all(map(is_known, args)):
        return None
    # The ids come from a search earlier in the command.
    earlier = use.earlier_calls()
    start = max((at for at, call in enumerate(earlier) if call.name in _SEARCHES), default=None)
    if start is None:
        return None
    filters = [call for call in earlier[start:] if call.name in _FILTERS and _selects(call)]
    found = [_sought(call, broad) for call in ([] if earlier[start].name == "ps" else [earlier[start]]) + filters]
    return found[0] if found and all(found) else None


def _without_signal(args: list[str]) -> list[str]:
    if args[:1] in (["-s"], ["-n"]):
        return args[2:]
    if args and args[0].startswith("-"):
        return args[1:]
    return args


def _selects(call: Call) -> bool:
    return "-v" not in call.args if call.name != "awk" else any(arg.startswith("/") for arg in call.args[:1])


def _sought(call: Call, broad: list[str]) -> str | None:
    """The broad name that a call selects processes by, if it does."""
    if call.name in ("pkill", "pgrep", "grep", "egrep", "rg"):
        # Signals look like clusters of options.
        args = [arg for arg in call.args if not (arg[1:].isupper() and len(arg) > 3 and arg[0] == "-")]
        arguments = Arguments(args, _PGREP_OPTIONS)
        if arguments.has("-0", *_NARROWING) and call.name.startswith("p"):
            return None
        if not arguments.operands:
            return _EVERYTHING if arguments.has("-u", "-U", "--euid", "--uid") else None
        pattern = arguments.operands[0].removeprefix("/usr/bin/")
        pattern = f"^({pattern})$" if arguments.has("-x", "--exact") else pattern
        name = _first_found(pattern, broad)
        return f"every {name}" if name else _first_broad(arguments.operands[:1], broad)
    if call.name == "awk":
        name = _first_found(call.args[0].split("/")[1], broad)
        return name and f"every {name}"
    if call.name == "taskkill":
        words = [arg.lower().replace("//", "/") for arg in call.args]
        named = [name for switch, name in pairwise(words) if switch in ("/im", "-im", "/fi")]
        return _first_broad([name.removeprefix("imagename eq ") for name in named], broad)
    if call.name in ("killall", "pidof", "get-process", "gps"):
        arguments = Arguments(call.args, "-u -s -o -y --user --signal")
        if arguments.has("-0", "-l"):
            return None
        if arguments.operands:
            return _first_broad(arguments.operands, broad)
        return _EVERYTHING if arguments.has("-u", "--user") or call.name in ("get-process", "gps") else None
    return None


def _first_found(pattern: str, broad: list[str]) -> str | None:
    if pattern.replace("-", "").replace(" ", "").isalnum():
        return next((name for name in broad if pattern.lower() in name), None)
    try:
        return next((name for name in broad if patterns.search(pattern, name, fold_case=True) is not None), None)
    except patterns.PatternError:
        return None  # pkill refuses it too.


def _first_broad(names: list[str], broad: list[str]) -> str | None:
    for name in names:
        stem = name.lower().removesuffix(".exe").strip("*").rstrip("0123456789.").replace(" ", "-")
        if name in ("*", "*.exe") or stem in broad:
            return f"every {stem}" if stem else _EVERYTHING
    return None
