"""Programs that pass on the text of files, or of their input."""

from itertools import islice

from unity_shell.arguments import Arguments
from unity_shell.process import Process

GREP_OPTIONS = (
    "-e -f -m -A -B -C -g -t -T --regexp --file --include --exclude --exclude-dir --glob --type --max-count --context"
)
_WHOLE = ("cat", "nl", "bat", "batcat", "less", "more", "pv", "zcat", "gzcat", "bzcat", "xzcat", "zstdcat", "lz4cat")
_VALUED = {
    **dict.fromkeys(("head", "tail"), "-n -c --lines --bytes"),
    **dict.fromkeys(("bat", "batcat"), "-r -l --line-range --language --style"),
    "sort": "-k -t -o -S -T --key --output",
    "cut": "-d -f -c -b",
    "nl": "-b -n -s -w -v",
    "base64": "-w -b",
}


def pass_on(call: Process, files: list[str], *, complete: bool = False) -> None:
    """With no files, it is the input that is passed on."""
    for path in files or ["-"]:
        if path not in ("-", "/dev/stdin"):
            call.pass_on_file(path, call.output, complete=complete)
        elif call.input:
            call.input.passed_to, call.input.passed_whole = call.output, complete


def text(call: Process) -> None:
    arguments = Arguments(call.args, _VALUED.get(call.name, ""))
    files = [operand for operand in arguments.operands if not operand.startswith("+")]
    target = arguments.value("-o", "--output") if call.name == "sort" else None
    if call.name in ("uniq", "xxd") and len(files) == 2 and not files[0].isdecimal():
        target = files[1]
    if target:
        call.write(target)
    else:
        complete = call.name in _WHOLE and not arguments.has("-r", "--line-range", "--help")
        pass_on(call, [] if call.name == "tr" else files, complete=complete)


def grep(call: Process) -> None:
    arguments = Arguments(call.args, GREP_OPTIONS)
    names_only = ("-l", "-L", "--files", "--files-with-matches", "--files-without-match")
    if not arguments.has(*names_only, "-q", "--quiet", "--silent", "-c", "--count"):
        pass_on(call, arguments.operands[0 if arguments.has("-e", "-f", "--regexp", "--file") else 1 :])


def query(call: Process) -> None:
    """jq and yq. The first operand is a program, unless it is the only one and names a file."""
    args, given = [], iter(call.args)
    for arg in given:
        if arg in ("--arg", "--argjson"):
            list(islice(given, 2))  # A name and its value.
        else:
            args.append(arg)
    arguments = Arguments(args)
    operands = arguments.operands[1:] if arguments.operand(0) in ("e", "eval") else arguments.operands
    if call.name == "yq" and arguments.has("-i", "--inplace", "--in-place"):
        for path in operands[1:]:
            call.write(path, kind="edit")
    else:
        pass_on(call, operands[1:] or [path for path in operands if call.trace.disk.is_file(call.resolve(path))])
