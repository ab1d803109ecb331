"""Programs that write, copy and move files."""

from collections.abc import Iterator

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.effects import FolderCopy
from unity_shell.process import Process
from unity_shell.stream import Stream

_TARGET = ("-t", "--target-directory")


def _pairs(call: Process, arguments: Arguments) -> Iterator[tuple[str, str]]:
    """Each source, and the path that it gets."""
    folder = arguments.value(*_TARGET)
    sources = arguments.operands if folder else arguments.operands[:-1]
    target = folder or "".join(arguments.operands[-1:])
    into = folder or len(sources) > 1 or target.endswith("/") or call.trace.disk.is_folder(call.resolve(target))
    replaces = arguments.has("-T", "--no-target-directory") or (call.name == "ln" and arguments.has("-n"))
    for source in sources:
        yield source, paths.join(target, paths.name_of(source)) if into and not replaces else target


def copy(call: Process) -> None:
    arguments = Arguments(call.args, "-t -S -m -o -g --target-directory --suffix")
    if call.name == "install" and arguments.has("-d"):
        return mkdir(call)
    for source, target in _pairs(call, arguments):
        transfer(call, source, target, move=call.name.endswith("mv"), keep=arguments.has("-n", "--no-clobber"))
    return None


def transfer(call: Process, source: str, target: str, *, move: bool, keep: bool = False) -> None:
    disk = call.trace.disk
    origin = call.resolve(source, follow=not move)
    if move and not keep and call.resolve(target, follow=False) != call.resolve(target):
        # A move replaces a link, where a copy writes through it.
        disk.remove(call.change("overwrite", target, follow=False).path)
    destination = disk.new_name(origin, target, call.cwd)
    if disk.is_folder(origin):
        if not (move or keep):
            call.record(FolderCopy(origin, destination))
        if move:
            disk.make_folder(destination)
        else:
            call.create(target, is_folder=True)
        if paths.name_of(target) in (".", ".claude"):
            for name in disk.names(origin):
                call.write(paths.join(target, name), kind="edit")
    elif keep:
        call.create(target, is_folder=False)
    elif call.resolve(target) != origin:
        text = disk.reader(origin)
        if change := call.write(target, disk.files.get(origin), "empty" if source == "/dev/null" else "overwrite"):
            change.source = origin
            disk.files[change.path] = Stream(call.trace.budget, text)
    if move:
        change = call.change("move", source, recursive=True, follow=False)
        change.destination = destination
        if not change.made_here:
            disk.moved_to(destination)
        disk.remove(change.path)


def link(call: Process) -> None:
    arguments = Arguments(call.args, "-t -S --target-directory --suffix")
    if len(arguments.operands) == 1:
        arguments.operands.append(".")
    for source, target in _pairs(call, arguments):
        path = call.change("overwrite", target, follow=False).path
        if arguments.has("-s", "--symbolic"):
            call.trace.disk.links[path] = call.resolve(source) if arguments.has("-r") else source


def mkdir(call: Process) -> None:
    for path in Arguments(call.args, "-m --mode").operands:
        call.create(path, is_folder=True)


def touch(call: Process) -> None:
    for path in Arguments(call.args, "-d -r -t --date --reference").operands:
        call.create(path, is_folder=False)


def tee(call: Process) -> None:
    arguments = Arguments(call.args)
    if call.input and call.name == "tee":
        call.input.passed_to, call.input.passed_whole = call.output, True
    for path in arguments.operands:
        call.write(path, call.input, "append" if arguments.has("-a", "--append") else "overwrite")


def dd(call: Process) -> None:
    operands = {name: value for name, _, value in (arg.partition("=") for arg in call.args)}
    if target := operands.get("of"):
        wipes = operands.get("if") in ("/dev/zero", "/dev/null", "/dev/urandom", "/dev/random")
        content = Stream(call.trace.budget, lambda: call.read(operands.get("if", "-")))
        call.write(target, content, "empty" if wipes else "overwrite")


def download(call: Process) -> None:
    options = ("-o", "--output") if call.name == "curl" else ("-O", "--output-document")
    arguments = Arguments(call.args, " ".join(options) + " -d -H -X -u -F -A -w --output-dir")
    targets = [path for path in arguments.values(*options) if path != "-"]
    if call.name == "curl" and arguments.has("-O", "--remote-name", "--remote-name-all"):
        targets += [paths.name_of(url.partition("?")[0]) for url in arguments.operands if "/" in url]
    folder = arguments.value("--output-dir")
    for path in targets:
        call.write(paths.join(folder, path) if folder else path)
