"""`name=value`, alone or after `export`, `local` and their like."""

from unity_shell.bash.expansion import Expansion
from unity_shell.bash.state import State
from unity_shell.bash.syntax import Array, Word, is_assignment, plain
from unity_shell.marks import UNKNOWN, is_known


def assign(word: Word, expansion: Expansion, *, export: bool = False) -> str:
    """Carry out one assignment in `expansion.state`, and give the variable's name."""
    array = word[-1] if isinstance(word[-1], Array) else None
    target, _, value = expansion.text(word[:-1] if array else word, assigned=True).partition("=")
    name, indexed, key = target.removesuffix("+").partition("[")
    old = expansion.state.get(name)
    if array or indexed:
        table = expansion.state.table(name) if indexed or target.endswith("+") else {}
        if key[:-1].isdecimal() and len(key) < 10:
            key = f"{int(key[:-1]) - expansion.first_index}]"
        fields = expansion.all_fields(array.words) if array else [f"[{key}={value}"]
        for field in fields:
            key, keyed, element = field[1:].partition("]=") if field.startswith("[") else ("", "", "")
            table[key if keyed and is_known(key) else str(len(table))] = element if keyed else field
        expansion.state = expansion.state.assign(f"{name}[]", tuple(table))
        values = tuple(table.values())
    elif expansion.first_index and not target.endswith("+"):  # In zsh, a plain value replaces a whole array.
        values = (value,)
        expansion.state = expansion.state.assign(f"{name}[]", ()) if old else expansion.state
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
            if export and "f" in flags and name in expansion.shell.functions:
                expansion.trace.exported_functions[name] = expansion.shell.functions[name]
            elif UNKNOWN in name:
                expansion.state = expansion.state.but(options=expansion.state.options | {"sourced"})
            elif name.isidentifier():
                kept = () if command == "local" else expansion.state.get(name)
                expansion.state = expansion.state.assign(name, (value,) if equals else kept, export=export)
                names.append(name)
    if command in ("local", "declare", "typeset") and "g" not in flags:
        expansion.shell.locals += names
    return expansion.state
