"""make: the recipes of the goals, after those of their prerequisites."""

from unity_shell.arguments import Arguments
from unity_shell.process import Process

_VALUED = "-f -C -I -o -W -E --file --makefile --directory --include-dir --old-file --what-if --eval"
_ONLY_TELLING = ("-n", "--dry-run", "--just-print", "--recon", "-q", "--question", "-t", "--touch", "-v", "--version")
_NAMES = ("GNUmakefile", "makefile", "Makefile")


def make(call: Process) -> None:
    arguments = Arguments(call.args, _VALUED, shortened=f"{_VALUED} --dry-run --just-print")
    if arguments.has(*_ONLY_TELLING, "-h", "--help"):
        return
    call.may_change_anything()
    disk, folder = call.trace.disk, call.cwd
    for step in arguments.values("-C", "--directory"):
        folder = disk.resolve(step, folder)
    named = arguments.values("-f", "--file", "--makefile")
    names = named or [name for name in _NAMES if disk.is_file(disk.resolve(name, folder))][:1]
    if folder and (names or arguments.has("-E", "--eval")):
        from unity_shell.programs.make.goals import follow_goals

        makefile = disk.resolve("".join(names[:1]), folder)
        call.follow_stored(makefile, lambda: follow_goals(call, folder, names, arguments), " ".join(call.args))
