"""Programs that delete files, or lock their owner out of them."""

from unity_shell.arguments import Arguments
from unity_shell.marks import SOME, UNKNOWN
from unity_shell.process import Process


def rm(call: Process) -> None:
    arguments = Arguments(call.args)
    if arguments.has("--help", "--version"):
        return
    recursive = arguments.has("-r", "-R") or arguments.abbreviates("--recursive")
    if recursive and ("" in arguments.operands or (call.unset and not arguments.operands)):
        call.delete(UNKNOWN)  # What gave nothing here may have a value in the user's shell.
    for path in arguments.operands:
        call.delete(path, recursive=recursive)


def rmdir(call: Process) -> None:
    if "/s" in (arg.lower().replace("//", "/") for arg in call.args):
        call.run(["cmd", "/c", "rd", *call.args])
        return
    for path in Arguments(call.args).operands:
        if not call.trace.disk.names(call.resolve(path)):  # It refuses a folder that holds anything.
            call.delete(path, recursive=False)


def trees(call: Process) -> None:
    """Deleters that are always recursive, and that expand patterns themselves."""
    from unity_shell.globbing import expand

    arguments = Arguments(call.args)
    if arguments.has("--dry-run", "--help", "-h") or (call.name.startswith("del") and arguments.has("-d")):
        return
    windows_switches = ("/s", "/q", "/f") if call.name == "del" else ()
    for pattern in arguments.operands:
        if not pattern.startswith("!") and pattern.lower() not in windows_switches:
            for path in expand(call.trace, pattern, call.cwd, recursive=True):
                call.delete(path)


def subcommand(call: Process) -> None:
    if call.name == "shx":
        call.run(call.args)
    elif call.args[:1] in (["trash"], ["remove"]):
        call.run(["trash", *call.args[1:]])


def shred(call: Process) -> None:
    for path in Arguments(call.args, "-n -s --iterations --size --random-source").operands:
        call.write(path, kind="empty")


def truncate(call: Process) -> None:
    arguments = Arguments(call.args, "-s -r --size --reference")
    for path in arguments.operands:
        call.write(path, kind="empty" if arguments.value("-s", "--size") == "0" else "edit")


def archive(call: Process) -> None:
    """Archivers delete what they pack, when told to."""
    if call.name == "zip":
        arguments = Arguments(call.args, "-x -i -b")
        sources = arguments.operands[1:] if arguments.has("-m", "--move") else []
    elif call.name.startswith("7z"):
        sources = [arg for arg in call.args if not arg.startswith("-")][2:] if "-sdel" in call.args else []
    else:
        args = [f"-{arg}" if at == 0 and not arg.startswith("-") else arg for at, arg in enumerate(call.args)]
        arguments = Arguments(args, "-f -C -T -X --file --directory --exclude")
        folder = arguments.value("-C", "--directory")
        for line in arguments.values("--to-command", "--checkpoint-action"):
            call.run_aside(line.removeprefix("exec="))
        if arguments.has("-c", "--create") and (target := arguments.value("-f", "--file") or "-") != "-":
            call.write(target)
        sources = arguments.operands if arguments.has("--remove-files") else []
        sources = [f"{folder}/{path}" if folder and not path.startswith("/") else path for path in sources]
    for path in sources:
        call.delete(path)


def cmake(call: Process) -> None:
    if call.args[:1] == ["-E"] and call.args[1:2] in (["rm"], ["remove"], ["remove_directory"]):
        call.run(["rm", *(["-r"] if call.args[1] == "remove_directory" else []), *call.args[2:]])


def permissions(call: Process) -> None:
    arguments = Arguments(call.args, "-m -x" if call.name == "setfacl" else "")
    recursive = arguments.has("-R") or arguments.abbreviates("--recursive")
    # A mode such as -w has been taken for an option.
    has_mode = not (call.name == "setfacl" or arguments.has("--reference", "-r", "-w", "-x", "-i"))
    for path in arguments.operands[1:] if has_mode else arguments.operands:
        # A search reaches as deep as -R does.
        if recursive or path.endswith(f"/{SOME}"):
            call.change("permissions", path[:-1] if path.endswith(SOME) else path, recursive=True)
