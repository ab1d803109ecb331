"""What text filters would pass on. None is for output that cannot be known."""

import binascii
import re

from unity_shell import paths, posix_patterns
from unity_shell.arguments import Arguments
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.process import Process
from unity_shell.programs.printing import lines, unescape
from unity_shell.programs.reading import GREP_OPTIONS


def joined_input(call: Process, files: list[str]) -> str:
    texts = []
    for path in files or ["-"]:
        texts.append(call.passed_on[path]() if path in call.passed_on else call.read(path))
        call.trace.budget.spend_text(len(texts[-1]))
    return "".join(texts)


def cat(call: Process) -> str:
    return joined_input(call, Arguments(call.args).operands if call.name == "cat" else [])


def some_lines(call: Process) -> str:
    arguments = Arguments(call.args, "-n -c -k -t -o")
    text = joined_input(call, [operand for operand in arguments.operands if not operand.startswith("+")])
    found = text.splitlines()
    # The order of a listing is not modelled.
    return lines(_some_of(found)) if call.name in ("head", "tail") and len(found) > 1 else text


def _some_of(found: list[str]) -> list[str]:
    """Lines of which a few get through. A name gives way to one beside it, so that they do not add up to all."""
    return [line if " " in line else line.rstrip("/") + SOME for line in found]


def grep(call: Process) -> str | None:
    arguments = Arguments(call.args, GREP_OPTIONS)
    patterns = arguments.values("-e") or arguments.operands[:1]
    files = arguments.operands if arguments.has("-e") else arguments.operands[1:]
    if arguments.has("-l", "-L", "--files-with-matches", "--files"):
        starts = (arguments.operands if arguments.has("--files") else files) or ["."]
        return lines(path if call.trace.disk.is_file(call.resolve(path)) else paths.join(path, SOME) for path in starts)
    if arguments.has("-o", "-c", "-n", "-r", "-R", "-f", "-A", "-B", "-C"):
        return None
    if arguments.has("-F"):
        patterns = [re.escape(pattern) for pattern in patterns]
    elif call.name == "grep" and not arguments.has("-E", "-P"):
        patterns = [posix_patterns.translated(pattern, extended=False) for pattern in patterns]
    shape = r"\b(?:{})\b" if arguments.has("-w") else "{}"
    if arguments.has("-x"):
        shape = "^(?:{})$"
    inverted, fold_case = arguments.has("-v"), arguments.has("-i")
    passed = []
    for line in joined_input(call, files).splitlines():
        call.trace.budget.spend(len(patterns) // 4)
        found = {posix_patterns.finds(shape.format(pattern), line, fold_case=fold_case) for pattern in patterns}
        if True not in found and None in found:
            passed += [line] if inverted or not is_known(line) else _some_of([line])
        elif (True in found) != inverted:
            passed.append(line)
    return lines(passed)


def tr(call: Process) -> str | None:
    arguments = Arguments(call.args)
    sets = [unescape(operand) for operand in arguments.operands]
    if arguments.has("-c") or not sets or any(len(chars) > 2 and "-" in chars for chars in sets):
        return None
    replacements = {
        char: "" if arguments.has("-d") else sets[-1][at:][:1] or sets[-1][-1:] for at, char in enumerate(sets[0])
    }
    return call.read_input().translate(str.maketrans(replacements))


def decode_base64(text: str, encoding: str = "utf-8") -> str:
    try:
        return binascii.a2b_base64(text).decode(encoding, "replace")
    except ValueError:
        return UNKNOWN


def base64(call: Process) -> str | None:
    arguments = Arguments(call.args)
    return decode_base64(joined_input(call, arguments.operands)) if arguments.has("-d", "-D", "--decode") else None


def rev(call: Process) -> str:
    return lines(line[::-1] for line in joined_input(call, call.args).splitlines())


def column(call: Process) -> str | None:
    """`cut -d X -f N`, `cut -c N-`, and an awk script that only prints fields and plain text."""
    arguments = Arguments(call.args, "-F -c -d -f -v")
    files = arguments.operands
    if start := re.fullmatch(r"([1-9]\d?)-", arguments.value("-c") or ""):
        return lines(
            line[int(start[1]) - 1 :] if is_known(line) else line for line in joined_input(call, files).splitlines()
        )
    script = f"{{print ${arguments.value('-f')}}}" if call.name == "cut" else "".join(files[:1])
    piece = r'\$(?:\d{1,3}|NF)|"[^"]*+"|,'
    printed = re.fullmatch(rf"\s*\{{\s*print((?>(?: *(?:{piece}))+))[;\s]*\}}\s*", script)
    if not printed:
        return None
    separator = arguments.value("-F", "-d") or (None if call.name == "awk" else "\t")
    pieces = re.findall(piece, printed[1])

    def value(piece: str, line: str) -> str:
        if not piece.startswith("$"):
            return " " if piece == "," else piece[1:-1]
        index = -1 if piece == "$NF" else int(piece[1:]) - 1
        return line if piece == "$0" or not is_known(line) else "".join(line.split(separator)[index:][:1])

    text = joined_input(call, files[1:] if call.name == "awk" else files)
    call.trace.budget.spend_text(len(text) * len(pieces))
    return lines("".join(value(piece, line) for piece in pieces) for line in text.splitlines())


def run_embedded_commands(call: Process, script: str) -> None:
    """`system("...")` and `os.execute("...")`, and awk's pipes to a shell and from a command."""
    text = r'"((?>(?:[^"\\]|\\.)*))"?'
    for command, closed in re.findall(rf"\b(?:system|execute|popen)\( *{text} *([),]?)", script):
        call.run(["sh", "-c", unescape(command) + ("" if closed else UNKNOWN)])
    for command, piped in re.findall(rf'{text}( *+\|&? *(?:getline|"(?:/bin/)?(?:ba)?sh"))?', script):
        if piped:
            call.run_aside(unescape(command))
