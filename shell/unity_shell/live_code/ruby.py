"""Which of a Ruby file runs when the file does. A block is taken to end where its indentation does."""

import re

from unity_shell.program import Program, blanked

_PIECES = r"""(?ms)(^=begin\b.*?^=end|^__END__$.*|#[^\n]*+)|"(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\\n]++|\\.)*)'"""
_METHOD = r"def\s+(?:self\.)?(\w+)"
# What runs for a request, a task or a test.
_LATER = r"(?:RSpec\.)?(?:get|post|put|patch|delete|task|describe|it|test|before|after|setup|teardown)\b.*\bdo\b"
_OPTION = r"""\b(?:if|elsif)\s+ARGV(?:\.include\?|\[0\]\s*==|\.first\s*==)[ (]*['"]([\w-]+)['"]\)?\s*$"""


def live(program: Program) -> str:
    text = blanked(program.text, [found.span() for found in re.finditer(_PIECES, program.text) if found[1]])
    lines = text.split("\n")
    running, called = set[int](), {"initialize"}
    waiting, due = list[tuple[str, range]](), [range(len(lines))]
    while due:
        for numbers in due:
            at = numbers.start
            while at < numbers.stop:
                name = _condition(program, lines[at].strip())
                end = at + 1 if name is None else _end_of_block(lines, at)
                if name is None:
                    running.add(at)
                    called.update(re.findall(r"\w+", lines[at]))
                else:
                    waiting.append((name, range(at + 1, end)))
                at = end
        due = [numbers for name, numbers in waiting if name in called or program.is_given(name)]
        waiting = [(name, numbers) for name, numbers in waiting if numbers not in due]
    return "\n".join(line if at in running else "" for at, line in enumerate(lines))


def _condition(program: Program, line: str) -> str | None:
    """The name by which the block that starts here is called; "" if it never runs, and None if it does."""
    if method := re.match(_METHOD, line):
        return method[1]
    option = re.search(_OPTION, line)
    return "" if re.match(_LATER, line) or (option and not program.is_given(option[1])) else None


def _end_of_block(lines: list[str], start: int) -> int:
    depth = _indentation(lines[start])
    later = range(start + 1, len(lines))
    return next((at for at in later if lines[at].strip() and _indentation(lines[at]) <= depth), len(lines))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
