"""The value of a parameter in zsh: whole arrays, subscripts from 1, modifiers and flags."""

from unity_shell import paths
from unity_shell.bash import parameters
from unity_shell.bash.expansion import Expansion
from unity_shell.bash.state import Values
from unity_shell.bash.syntax import Parameter, Text, plain
from unity_shell.globbing import matches
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.repetition import any_of
from unity_shell.zsh.parser import MODIFIERS, ZshParameter

MAX_FLAGS = 64


class Value:
    def __init__(self, texts: Values, *, is_array: bool) -> None:
        self.texts = texts
        self.is_array = is_array


def value_of(parameter: Parameter, expansion: Expansion) -> Value:
    flags = _flags(parameter)
    signs = parameter.signs if isinstance(parameter, ZshParameter) else ""
    value = _selected(parameter, expansion)
    if "+" in signs:
        return Value(("1" if value.texts else "0",), is_array=False)
    separate = "@" in flags or parameter.is_list
    if value.is_array and parameter.quoted and not (separate or "#" in signs or "j" in flags or _slices(parameter)):
        value = Value((" ".join(value.texts),), is_array=False)
    texts = _operated(parameter, value, expansion)
    if "#" in signs:
        length = len(texts if value.is_array else "".join(texts))
        return Value((str(length) if all(map(is_known, texts)) else SOME,), is_array=False)
    if value.is_array and parameter.quoted and not (separate or "j" in flags):
        value, texts = Value((), is_array=False), (" ".join(texts),)
    if "=" in signs or (not parameter.quoted and "shwordsplit" in expansion.state.options):
        return Value(expansion.split_at_separators(texts), is_array=True)
    return _flagged(Value(texts, is_array=value.is_array), flags)


def _flags(parameter: Parameter) -> dict[str, str]:
    """Each flag, with its argument if it takes one."""
    text, flags = parameter.flags[:MAX_FLAGS] if isinstance(parameter, ZshParameter) else "", {}
    while text:
        letter, text = text[0], text[1:]
        flags[letter] = ""
        if letter in "sj" and text:
            flags[letter], _, text = text[1:].partition(text[0])
    return flags


def _selected(parameter: Parameter, expansion: Expansion) -> Value:
    name, state = "@" if parameter.name in ("argv", "*") else parameter.name, expansion.state
    if isinstance(parameter, ZshParameter) and parameter.inner is not None:
        first = parameter.inner[0] if len(parameter.inner) == 1 else None
        if isinstance(first, Parameter):
            value = value_of(first, expansion)
        else:
            value = Value((expansion.text(parameter.inner),), is_array=False)
    elif name == "@" or state.get(f"{name}[]") or len(state.get(name)) > 1:
        value = Value(state.get(name), is_array=True)
    else:
        value = Value(parameters.selected(Parameter(name, False), expansion), is_array=False)
    index = "@" if parameter.index is None else expansion.text(parameter.index)
    if index in ("@", "*") or not value.texts:
        return value
    table = state.table(name) if value.is_array else {}
    if index in table and not index.isdecimal():
        return Value((table[index],), is_array=False)
    return _subscripted(value, ["".join(state.get(bound)) or bound for bound in index.split(",")])


def _subscripted(value: Value, bounds: list[str]) -> Value:
    text = value.texts[0]
    if not all(map(parameters.is_number, bounds)) or UNKNOWN in value.texts or not (value.is_array or is_known(text)):
        return Value((any_of(list(value.texts)) if value.is_array else UNKNOWN,), is_array=False)
    length = len(value.texts if value.is_array else text)
    first, last = (
        int(bound) + length + 1 if bound.startswith("-") else int(bound) for bound in (bounds[0], bounds[-1])
    )
    chosen = slice(max(first - 1, 0), max(last, 0))
    return Value(
        value.texts[chosen] if value.is_array else (text[chosen],), is_array=value.is_array and len(bounds) > 1
    )


def _modifiers(parameter: Parameter) -> str:
    written = plain(parameter.operand[:1])
    return written if parameter.operator == ":" and written[:1].isalpha() else ""


def _slices(parameter: Parameter) -> bool:
    return parameter.operator == ":" and not _modifiers(parameter) and not plain(parameter.operand[:1]).startswith("#")


def _operated(parameter: Parameter, value: Value, expansion: Expansion) -> Values:
    if parameter.operator != ":" or _slices(parameter):
        return parameters.operated(parameter, value.texts, expansion, is_list=value.is_array or parameter.is_list)
    texts = value.texts or (() if value.is_array else (expansion.missing(parameter.name, required=False),))
    if not _modifiers(parameter):
        pattern = expansion.pattern([Text(plain(parameter.operand[:1])[1:]), *parameter.operand[1:]])
        return tuple(text for text in texts if not matches(text, pattern))
    for modifier in expansion.text(parameter.operand).split(":"):
        texts = tuple(_modified(text, modifier, expansion) for text in texts)
    return texts


def _modified(text: str, modifier: str, expansion: Expansion) -> str:
    folder, slash, name = text.rstrip("/").rpartition("/")
    if len(modifier) != 1 or modifier not in MODIFIERS or (UNKNOWN in name and modifier in "htre"):
        return UNKNOWN
    if modifier == "h":
        return folder.rstrip("/") or slash or ("/" if text.startswith("/") else ".")
    if modifier in "re":
        stem, _, extension = text.rpartition(".") if "." in text.rpartition("/")[2] else (text, "", "")
        return stem if modifier == "r" else extension
    if modifier in "AP":
        return expansion.trace.disk.resolve(text, expansion.state.cwd) if text else ""
    if modifier == "a":
        whole = paths.absolute(text, expansion.state.cwd)
        return text and (paths.normalize(whole) if whole else UNKNOWN)
    return {"t": name, "u": text.upper(), "l": text.lower()}.get(modifier, text)


def _flagged(value: Value, flags: dict[str, str]) -> Value:
    texts, is_array = value.texts, value.is_array
    if not flags.keys() <= set("@jsfFULuoOqz"):
        return Value((UNKNOWN,), is_array=False)
    if "j" in flags or "F" in flags:
        texts, is_array = (flags.get("j", "\n").join(texts),), False
    if separator := flags.get("s", "\n" if "f" in flags else ""):
        pieces = " ".join(texts).split(separator)
        texts, is_array = tuple(pieces), True
    if "z" in flags:
        texts, is_array = tuple(" ".join(texts).split()), True
    if "U" in flags or "L" in flags:
        texts = tuple(map(str.upper if "U" in flags else str.lower, texts))
    if "u" in flags:
        texts = tuple(dict.fromkeys(texts))
    if "o" in flags or "O" in flags:
        texts = tuple(sorted(texts, reverse="O" in flags))
    return Value(texts, is_array=is_array)
