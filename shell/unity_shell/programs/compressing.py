"""gzip and its kin."""

from unity_shell.arguments import Arguments
from unity_shell.process import Process
from unity_shell.programs.reading import pass_on


def tool(call: Process) -> None:
    """Only unpacking to the output is modelled. Whatever else it does to files is left to a checkpoint."""
    arguments = Arguments(call.args, "-S -T --suffix --threads")
    unpacks = "un" in call.name or arguments.has("-d", "--decompress", "--uncompress")
    if unpacks and (arguments.has("-c", "--stdout", "--to-stdout") or not arguments.operands):
        pass_on(call, arguments.operands, complete=True)
