"""Values in Python, JavaScript and PowerShell: each is the list of texts that it may be, or that it holds."""

from collections.abc import Callable

from unity_shell import paths
from unity_shell.globbing import expand
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.process import Process
from unity_shell.stream import Stream
from unity_shell.trace import Trace

Values = list[str]
MAX_VALUES = 2_000
MAX_LENGTH = 100_000
MAX_FILE_BYTES = 90_000  # A little may be added to it within MAX_LENGTH.


def combined(parts: list[Values], glue: Callable[[str, str], str] = str.__add__) -> Values:
    """Every way to take one text from each part, in order."""
    texts = [""]
    for part in parts:
        if len(texts) * len(part) > MAX_VALUES or sum(map(len, texts)) * len(part) > MAX_LENGTH:
            return [UNKNOWN]
        texts = [glue(text, piece) for text in texts for piece in part or [""]]
    return texts if sum(map(len, texts)) <= MAX_LENGTH else [UNKNOWN]


def joined(parts: list[Values]) -> Values:
    """As `os.path.join` does it: an absolute part starts afresh."""
    return combined(
        parts, lambda head, tail: tail if not head or paths.absolute(tail, None) else paths.join(head, tail)
    )


def appended(parts: list[Values]) -> Values:
    """As Node and PowerShell join paths: one after the other, whatever they start with."""
    return combined(parts, lambda head, tail: paths.join(head, tail) if head else tail)


def home_expanded(trace: Trace, path: str) -> str:
    return trace.home + path[1:] if path[:2] in ("~", "~/", "~\\") else path


def written(call: Process, values: Values) -> Stream:
    return Stream(call.trace.budget, values[0] if len(values) == 1 else UNKNOWN)


def matching(call: Process, path: str, *, filtered: bool) -> Values:
    """The files behind a path that may come from a listing. After a filter, only some of them."""
    if "*" not in path:
        return [path]
    if filtered or "**" in path:
        return [path.replace("**", SOME).replace("*", SOME)]

    return expand(call.trace, path, call.cwd)


def contents(call: Process, file_paths: Values) -> Values:
    """What a script gets by reading a file."""
    return [call.read(file_paths[0], MAX_FILE_BYTES) if len(file_paths) == 1 else UNKNOWN]


def replaced(texts: Values, old: Values, new: Values, count: int = -1) -> Values:
    """Where the text or the place is unknown, the result still shows what comes in."""
    if len(texts) != 1 or len(old) != 1 or len(new) != 1 or not old[0] or not is_known(old[0]):
        return [UNKNOWN.join(["", *(text for text in texts if not is_known(text)), *new, ""])[:MAX_LENGTH]]
    if texts[0].count(old[0]) * len(new[0]) > MAX_FILE_BYTES:
        return [UNKNOWN + new[0] + UNKNOWN]
    result = texts[0].replace(old[0], new[0], count)
    return [result if is_known(texts[0]) or old[0] in texts[0] else result + new[0] + UNKNOWN]
