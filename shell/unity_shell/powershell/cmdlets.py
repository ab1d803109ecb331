"""What PowerShell's own commands do, and what they pass down the pipeline. To add one, name it in `CMDLETS`."""

from collections.abc import Callable

from unity_shell import paths
from unity_shell.effects import DiskErasure, Privilege
from unity_shell.globbing import expand_windows, matches
from unity_shell.limits import MAX_FOLDERS
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.powershell.expressions import compare
from unity_shell.powershell.invocation import Invocation
from unity_shell.powershell.tokens import Token
from unity_shell.process import Process
from unity_shell.programs.remote import host, process_on
from unity_shell.programs.search import Found, search
from unity_shell.programs.values import Values, appended, combined, home_expanded

_REGISTRY = ("hklm:", "hkcu:", "hkcr:", "hku:", "registry::", "microsoft.powershell.core\\registry::")


def _items(use: Invocation, call: Process, written: Values) -> Values:
    if use.has("literalpath"):
        return written
    return [match for path in written for match in expand_windows(use.trace, path, call.cwd)]


def _passes(use: Invocation, name: str) -> bool:
    """Whether a name gets through -Filter, -Include and -Exclude."""

    def fits(parameter: str) -> bool:
        return any(pattern == "*.*" or matches(name.lower(), pattern.lower()) for pattern in use.named[parameter])

    wanted = all(fits(parameter) for parameter in ("filter", "include") if use.has(parameter))
    return wanted and not (use.has("exclude") and fits("exclude"))


def remove_item(use: Invocation) -> None:
    if use.has("whatif"):
        return
    if {"/s", "/q"}.intersection(map(str.lower, use.argv)):
        use.session.native(["cmd", "/c", "rd", *use.argv], None)
        return
    for key in [arg for arg in use.argv if arg.lower().startswith(_REGISTRY)]:
        use.session.native(["reg", "delete", key], None)
    written = use.paths()
    while use.positional:  # Not PowerShell's way, but `rm a b` is the real rm on Linux and macOS.
        written += [home_expanded(use.trace, path) for path in use.positional.pop(0)]
    recursive = use.has("recurse", "rf", "fr")
    selective = use.has("filter", "include", "exclude")
    for call in use.calls():
        for path in _items(use, call, [path or UNKNOWN for path in written]):
            if _passes(use, paths.name_of(path)):
                call.delete(str(path) if selective else path, recursive=recursive)  # A filter ends a sweep.
            elif recursive and use.has("filter", "include"):
                call.delete(paths.join(path, SOME))


def get_child_item(use: Invocation) -> Values:
    starts = use.paths() or ["."]
    if use.positional:
        use.named["filter"] = use.positional[0]
    kind = next((name[0] for name in ("directory", "file") if use.has(name)), "")

    def selects(entry: Found) -> bool:
        shown = use.has("force", "hidden") or ".git" not in entry.path.split("/")
        return (
            bool(entry.depth or entry.kind == "f") and shown and kind in ("", entry.kind) and _passes(use, entry.name)
        )

    found = []
    for call in use.calls():
        for start in starts:
            folder, slash, name = start.replace("\\", "/").rpartition("/")
            if "*" in name or "?" in name:
                start = folder + slash or "."
                use.named["filter"] = [name] if name != "*" else use.named.get("filter", [name])
            names = [name for name in use.named.get("filter") or use.named.get("include", []) if name != "*.*"]
            found += search(call, call.resolve(start), selects, 99 if use.has("recurse", "depth") else 1, names)
    return found


def get_item(use: Invocation) -> Values:
    written = use.paths()
    return [call.resolve(path, follow=False) for call in use.calls() for path in _items(use, call, written)]


def where_object(use: Invocation) -> Values:
    session = use.session

    def keeps(item: str) -> bool:
        session.variables["_"] = [item]
        if use.blocks:
            return all(session.holds(line) is not False for line in use.blocks[0].inside[-1:])
        member, *rest = [word for word in use.argv if word != "-Property"] or [""]
        left = session.operand([Token("variable", "_"), Token("member", member.lower())])
        return member.lower() != "length" and (len(rest) < 2 or compare(left, rest[0].lower(), rest[1:]) is not False)

    return [item for item in use.piped or [] if not is_known(item) or keeps(item)]


def foreach_object(use: Invocation) -> Values:
    if not use.blocks:
        use.blocks = [Token("group", "{", [[Token("variable", "_"), Token("member", "".join(use.argv[:1]).lower())]])]
    return [value for block in use.blocks for value in use.session.each(use.piped or [UNKNOWN], block)]


def select_object(use: Invocation) -> Values:
    items = use.piped or []
    return [item + SOME for item in items] if use.has("first", "last", "skip") and len(items) > 1 else items


def invoke_block(use: Invocation) -> Values:
    session = use.session
    if use.has("computername", "session", "hostname"):
        name = "".join(use.get("computername", "session", "hostname")[:1])
        session = type(session)(process_on(session.process, host(name), ["powershell"]))
    return [value for block in use.blocks for value in session.block(block.inside)]


def invoke_expression(use: Invocation) -> Values:
    return use.session.evaluate("\n".join(use.get("command") or use.piped or []))


def set_location(use: Invocation) -> None:
    session = use.session
    if use.name.lower().startswith("push"):
        session.pushed.append(session.folders)
    target = "".join(use.paths()[:1]) or {"cd..": "..", "cd\\": "/"}.get(use.name.lower(), use.trace.home)
    reached = [call.folder(UNKNOWN if target == "-" else target) for call in use.calls()]
    stops = session.stops_on_error or "stop" in map(str.lower, use.named.get("erroraction", []))
    tested = session.tested if session.conditions else set()
    certain = stops or all(path is None or path in tested or use.trace.disk.is_folder(path) for path in reached)
    session.folders = list(dict.fromkeys(reached if certain else reached + session.folders))[:MAX_FOLDERS]


def test_path(use: Invocation) -> Values:
    """Never False: an earlier program may make the path."""
    found = get_item(use)
    use.session.tested.update(found)
    return ["True" if found and all(map(use.trace.disk.exists, found)) else UNKNOWN]


def pop_location(use: Invocation) -> None:
    if use.session.pushed:
        use.session.folders = use.session.pushed.pop()


def join_path(use: Invocation) -> Values:
    return appended([use.paths(), use.get("childpath"), *use.positional])


def split_path(use: Invocation) -> Values:
    return [paths.name_of(path) if use.has("leaf") else paths.join(path, "..") for path in use.paths()]


def new_item(use: Invocation) -> Values:
    places = combined([use.paths() or ["."], *([["/"], use.named["name"]] if use.has("name") else [])])
    kind = "".join(use.named.get("itemtype") or use.named.get("type") or [use.name]).lower()
    for call in use.calls():
        for path in places:
            if kind in ("symboliclink", "junction"):
                call.run(["ln", "-s", *use.get("target", "value"), path])
            elif kind.startswith(("d", "m")):
                call.create(path, is_folder=True)
            elif use.has("force"):
                call.write(path)
            else:
                call.create(path, is_folder=False)
    return places


def write_content(use: Invocation) -> None:
    name = use.name.lower()
    for path in [] if use.has("whatif") else use.get("path", "literalpath", "filepath") or use.piped or []:
        if name in ("clear-content", "clc"):
            for call in use.calls():
                for item in _items(use, call, [home_expanded(use.trace, path)]):
                    call.write(item, kind="empty")
        else:
            lines = use.get("value") or use.piped or []
            use.session.write(path, lines, append=use.has("append") or name in ("add-content", "ac"))


def get_content(use: Invocation) -> Values:
    written = use.paths()
    for call in use.calls() if use.session.is_shown else []:
        complete = use.session.only_shown and not use.has("totalcount", "head", "tail", "first", "last")
        for path in _items(use, call, written):
            call.pass_on_file(path, call.output, complete=complete)
    return [line for path in written for line in use.calls()[0].read(path).splitlines()]


def transfer_item(use: Invocation) -> None:
    name = use.name.lower()
    written, target = use.paths(), "".join(use.get("destination", "newname")[:1])
    for call in [] if use.has("whatif") else use.calls():
        for source in _items(use, call, written):
            destination = f"{source}/../{target}" if name.startswith("r") else home_expanded(use.trace, target or ".")
            call.run(["cp" if name.startswith("c") else "mv", "--", source, destination])


def start_process(use: Invocation) -> None:
    program = use.get("filepath", "file")[:1] or use.get()[:1]
    if "runas" in "".join(use.named.get("verb", [])).lower() or use.has("credential"):
        use.calls()[0].record(Privilege())
    words = [word.strip('"') for text in use.get("argumentlist") for word in text.split()]
    use.session.native([*program, *words], None)


def erase_disk(use: Invocation) -> None:
    if not use.has("whatif"):
        use.calls()[0].record(DiskErasure())


def _passing_on(use: Invocation) -> Values:
    return use.piped if use.piped is not None else [value for values in use.positional for value in values]


_FUNCTIONS: dict[str, Callable[[Invocation], Values | None]] = {
    "remove-item ri rm del erase rd rmdir": remove_item,
    "get-childitem gci ls dir": get_child_item,
    "get-item gi resolve-path rvpa convert-path": get_item,
    "where-object where ?": where_object,
    "foreach-object foreach %": foreach_object,
    "select-object select": select_object,
    "invoke-command icm start-job start-threadjob measure-command": invoke_block,
    "invoke-expression iex": invoke_expression,
    "set-location sl cd chdir cd.. cd\\ push-location pushd": set_location,
    "pop-location popd": pop_location,
    "test-path": test_path,
    "join-path": join_path,
    "split-path": split_path,
    "new-item ni mkdir md": new_item,
    "set-content add-content ac out-file tee-object clear-content clc": write_content,
    "get-content gc cat type": get_content,
    "move-item mi mv move copy-item cpi cp copy rename-item rni ren": transfer_item,
    "start-process saps start": start_process,
    "format-volume clear-disk initialize-disk remove-partition new-partition resize-partition": erase_disk,
    "write-output echo write sort-object sort out-string": _passing_on,
    "get-location gl pwd": lambda use: use.session.variable("pwd"),
    "get-date get-random new-guid": lambda use: [SOME],
    "new-temporaryfile": lambda use: [paths.join(use.trace.temp, SOME)],
    "write-host out-null": lambda use: [],
}
CMDLETS = {name: function for names, function in _FUNCTIONS.items() for name in names.split()}
