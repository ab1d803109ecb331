"""`name=value`, alone or after `export`, `local` and their like."""

from __future__ import annotations

from unity_hooks.guard.bash.expansion import Expansion
from unity_hooks.guard.bash.state import State
from unity_hooks.guard.bash.syntax import Array, Word, is_assignment, plain
from unity_hooks.guard.marks import UNKNOWN


def assign(word: Word, expansion: Expansion, *, export: bool = False) -> str:
    """Carry out one assignment in `expansion.state`, and give the variable's name."""
    array = word[-1] if isinstance(word[-1], Array) else None
    target, _, value = expansion.text(word[:-1] if array else word, assigned=True).partition("=")
    name, indexed, _ = target.removesuffix("+").partition("[")
    old = expansion.state.get(name)
    if array:
        elements = [field.partition("]=")[2] or field for field in expansion.all_fields(array.words)]
        values = (*(old if target.endswith("+") else ()), *elements)
    elif indexed:
        values = (*old, value)
    else:
        values = ("".join(old[:1]) + value if target.endswith("+") else value, *old[1:])
    expansion.trace.budget.spend_text(len(values) + len("".join(values[:1])))
    expansion.state = expansion.state.assign(name, values, export=export)
    return name


def declare(words: list[Word], expansion: Expansion) -> State:
    command = plain(words[0])
    flags = "".join(plain(word) for word in words if plain(word).startswith("-"))
    export = command == "export" or "x" in flags
    names = []
    for word in words[1:]:
        if is_assignment(word):
            names.append(assign(word, expansion, export=export))
            continue
        for field in expansion.fields(word):
            name, equals, value = field.partition("=")
            if UNKNOWN in name:
                expansion.state = expansion.state.but(options=expansion.state.options | {"sourced"})
            elif name.isidentifier():
                kept = () if command == "local" else expansion.state.get(name)
                expansion.state = expansion.state.assign(name, (value,) if equals else kept, export=export)
                names.append(name)
    if command in ("local", "declare", "typeset") and "g" not in flags:
        expansion.shell.locals += names
    return expansion.state
