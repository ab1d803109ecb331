"""Brace expansion: `a{b,c}` and `{1..3}`."""

import re
from itertools import groupby

from unity_shell.bash.scanner import NAME_CHARACTERS
from unity_shell.bash.syntax import Parameter, Text, Word, plain
from unity_shell.limits import Budget
from unity_shell.marks import SOME

MAX_SEQUENCE = 32


def expand_braces(word: Word, budget: Budget) -> list[Word]:
    atoms: Word = []
    for part in word:
        if isinstance(part, Text) and not part.quoted:
            atoms += [Text(piece) for piece in re.split(r"([{,}])", part.text) if piece]
        else:
            atoms.append(part)
    return [_joined(result) for result in _expanded(atoms, budget)]


def _expanded(atoms: Word, budget: Budget) -> list[Word]:
    budget.spend(1 + len(atoms) // 8)
    open_groups: list[list[int]] = []  # The positions of each open brace and of its commas.
    groups = []
    for position, atom in enumerate(atoms):
        text = plain([atom])
        if text == "{":
            open_groups.append([position])
        elif text == "," and open_groups:
            open_groups[-1].append(position)
        elif text == "}" and open_groups:
            groups.append([*open_groups.pop(), position])
    for marks in sorted(groups):
        budget.spend((marks[-1] - marks[0]) // 64)
        choices = [atoms[marks[index] + 1 : marks[index + 1]] for index in range(len(marks) - 1)]
        if len(choices) > 1 or (choices := _sequence(plain(choices[0]))):
            with budget.nesting:
                words = (atoms[: marks[0]] + choice + atoms[marks[-1] + 1 :] for choice in choices)
                return [result for word in words for result in _expanded(word, budget)]
    return [atoms]


def _sequence(text: str) -> list[Word]:
    if letters := re.fullmatch(r"([a-zA-Z])\.\.([a-zA-Z])", text):
        low, high = sorted(map(ord, letters.groups()))
        return [[Text(chr(code), True)] for code in range(low, high + 1)]
    numbers = re.fullmatch(r"(-?\d{1,18})\.\.(-?\d{1,18})(\.\.-?\d+)?", text)
    if not numbers:
        return []
    low, high = sorted((int(numbers[1]), int(numbers[2])))
    if high - low >= MAX_SEQUENCE or numbers[3]:
        return [[Text(SOME)]]
    width = len(numbers[1]) if numbers[1].startswith("0") else 0
    return [[Text(str(number).zfill(width))] for number in range(low, high + 1)]


def _joined(atoms: Word) -> Word:
    """Put the text back together. Braces expand first, so `$a{1,2}` names `$a1` and `$a2`."""
    word: Word = []
    for is_text, parts in groupby(atoms, lambda atom: bool(plain([atom]))):
        if not is_text:
            word += parts
            continue
        text = "".join(plain([part]) for part in parts)
        last = word[-1] if word else None
        if type(last) is Parameter and last.name.isidentifier() and not (last.braced or last.quoted):
            rest = text.lstrip("".join(NAME_CHARACTERS))
            word[-1], text = Parameter(last.name + text.removesuffix(rest), False), rest
        word.append(Text(text))
    return word
