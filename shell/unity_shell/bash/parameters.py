"""The value of `$name` and of `${name...}` with its operators."""

from unity_shell.bash.expansion import Expansion
from unity_shell.bash.state import Values
from unity_shell.bash.syntax import Parameter, Text, plain
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.repetition import any_of

_NUMBERS = {"$", "!", "?", "RANDOM", "SRANDOM", "BASHPID", "PPID", "UID", "EUID", "SECONDS", "LINENO", "EPOCHSECONDS"}
# The shell, or any login, sets these.
_NAMES = {"USER", "LOGNAME", "HOSTNAME", "OSTYPE", "BASH_VERSION", "PIPESTATUS"}
MAX_TRIMMED = 1024


def values_of(parameter: Parameter, expansion: Expansion) -> Values:
    values = selected(parameter, expansion)
    if parameter.name and not parameter.prefix:
        return operated(parameter, values, expansion, is_list=parameter.is_list or parameter.name == "*")
    expansion.text(parameter.operand)
    if parameter.prefix == "#":
        length = len(values if parameter.is_list else "".join(values))
        return (str(length) if all(map(is_known, values)) else SOME,)
    if parameter.prefix == "!" and parameter.index is None and values and is_known(values[0]):
        return expansion.state.get(values[0])
    if parameter.prefix == "!" and parameter.is_list and UNKNOWN not in values:
        return tuple(expansion.state.table(parameter.name))
    return (UNKNOWN,)


def operated(parameter: Parameter, values: Values, expansion: Expansion, *, is_list: bool) -> Values:
    operator = parameter.operator.removeprefix(":") or parameter.operator
    missing = not (any(values) if parameter.operator.startswith(":") else values)
    if operator == "+":
        return () if missing else (expansion.operand(parameter),)
    if operator in ("-", "="):
        if missing:
            values = (expansion.operand(parameter),)
            if operator == "=":
                expansion.state = expansion.state.assign(parameter.name, (str(values[0]),))
        return values
    if not values and is_list:
        return values
    if not values or (missing and operator == "?"):
        values = (expansion.missing(parameter.name, required=operator == "?"),)
    if operator in ("", "?"):
        return values
    if operator == ":":
        return _sliced(parameter, values, expansion.text(parameter.operand), is_list)
    return tuple(_edited(value, parameter, expansion) for value in values)


def selected(parameter: Parameter, expansion: Expansion) -> Values:
    name, state = parameter.name, expansion.state
    if name in ("@", "*"):
        return state.get("@")
    if name == "#":
        return (str(len(state.get("@"))),) if all(map(is_known, state.get("@"))) else (SOME,)
    if is_number(name):
        return (state.get("0") + state.get("@"))[int(name) : int(name) + 1]
    values = state.get(name) or ((SOME,) if name in _NUMBERS or name in _NAMES else ())
    if parameter.index is None:
        return values[:1]
    index = expansion.text(parameter.index)
    if index in ("@", "*"):
        return values
    table = state.table(name)
    if index not in table and index.isidentifier():
        index = "".join(state.get(index)[:1])
    if index in table:
        return (table[index],)
    return (
        values[int(index) :][:1] if is_number(index) and UNKNOWN not in values else (any_of(list(values) or [UNKNOWN]),)
    )


def is_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and len(text) < 10


def _sliced(parameter: Parameter, values: Values, operand: str, is_list: bool) -> Values:
    offset, _, count = operand.strip().partition(":")
    if not is_number(offset) or (count and not is_number(count)):
        return (UNKNOWN,)
    start, length = int(offset), int(count) if count else None
    if is_list:
        if parameter.name in ("@", "*") and start > 0:
            start -= 1  # The arguments count from 1.
        return values[start:][:length]
    if is_known(values[0]):
        return (values[0][start:][:length],)
    return (UNKNOWN if UNKNOWN in values[0] else SOME,)


def _edited(value: str, parameter: Parameter, expansion: Expansion) -> str:
    from unity_shell.globbing import is_pattern, matches

    operator = parameter.operator
    if operator[0] in "^,":
        changed = value.upper() if operator[0] == "^" else value.lower()
        return changed if len(operator) == 2 else changed[:1] + value[1:]
    if operator[0] == "/":
        pattern, replacement = _replacement(parameter, expansion)
        if is_pattern(pattern):
            return UNKNOWN
        if operator == "/#":
            return replacement + value.removeprefix(pattern) if value.startswith(pattern) else value
        if operator == "/%":
            return value.removesuffix(pattern) + replacement if value.endswith(pattern) else value
        expansion.trace.budget.spend_text(value.count(pattern) * len(replacement))
        return value.replace(pattern, replacement, -1 if operator == "//" else 1) if pattern else value
    pattern = expansion.pattern(parameter.operand)
    if operator[0] not in "#%" or len(value) > MAX_TRIMMED or UNKNOWN in value + pattern:
        return UNKNOWN
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        if matches(value[:cut] if operator[0] == "#" else value[cut:], pattern):
            return value[cut:] if operator[0] == "#" else value[:cut]
    return value


def _replacement(parameter: Parameter, expansion: Expansion) -> tuple[str, str]:
    word = parameter.operand
    for index, part in enumerate(word):
        before, slash, after = plain([part]).partition("/")
        if slash:
            return expansion.pattern([*word[:index], Text(before)]), expansion.text([Text(after), *word[index + 1 :]])
    return expansion.pattern(word), ""
