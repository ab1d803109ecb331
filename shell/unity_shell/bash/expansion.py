"""From the words of one command to its arguments."""

from __future__ import annotations

import os
import re

from unity_shell.bash.state import State, Values
from unity_shell.bash.syntax import Arithmetic, Array, Parameter, Part, Substitution, Text, Word, plain
from unity_shell.marks import SOME, UNKNOWN
from unity_shell.stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_shell.bash.interpreter import Shell

Field = list[Text]
_ESCAPES = str.maketrans({char: f"[{char}]" for char in "*?[("})
_SPECIAL = frozenset("*?[(")


class _Quoted(str):
    """A value that brought its own quotes, as in `${name:-"a b"}`."""


class Texts:
    """What one part of a word gives. The first text joins what precedes it, and each other one starts a field."""

    def __init__(self, values: Values, quoted: bool) -> None:
        self.values = values
        self.quoted = quoted  # Even an empty text makes a field.
        self.literal = quoted  # It is not a pattern.


class Expansion:
    """Expands words in one state, which `${x:=y}` and its like replace."""

    first_index = 0

    def __init__(self, shell: Shell, state: State, stdin: Stream | None) -> None:
        self.shell = shell
        self.trace = shell.trace
        self.state = state
        self.stdin = stdin
        self.unset: list[str] = []
        self.substituted: list[Stream] = []

    def missing(self, name: str, *, required: bool) -> str:
        """What a variable with no value gives."""
        if "sourced" in self.state.options or self.shell.process.remote:
            return UNKNOWN
        if required or "nounset" in self.state.options:
            self.state = self.state.but(improbable=True)
        if self.state.improbable:
            # The script gets here only if the variable has a value, so it stands for a place that does not matter.
            return f"{self.trace.temp}/{SOME}"
        self.unset.append(name)
        return ""

    def text(self, word: Word, *, assigned: bool = False) -> str:
        """One string, neither split nor matched against files."""
        return "".join(piece.text for piece in self._flat(word, assigned))

    def operand(self, parameter: Parameter) -> str:
        text = self.text(parameter.operand)
        return _Quoted(text) if parameter.operand and all(part.quoted for part in parameter.operand) else text

    def pattern(self, word: Word) -> str:
        return self.as_pattern(self._flat(word, False))

    def as_pattern(self, field: Field) -> str:
        return "".join(piece.text.translate(_ESCAPES) if piece.quoted else piece.text for piece in field)

    def _flat(self, word: Word, assigned: bool) -> Field:
        pieces = [Text(" ".join(self._values(part)), part.quoted) for part in self._with_home(word, assigned)]
        self.trace.budget.spend_text(sum(len(piece.text) for piece in pieces))
        return pieces

    def fields(self, word: Word, *, match_files: bool = True) -> list[str]:
        text = plain(word)
        if text and "{" not in text and "~" not in text and _SPECIAL.isdisjoint(text):
            return [text]
        words = [word]
        if any("{" in plain([part]) for part in word):
            from unity_shell.bash.braces import expand_braces

            words = expand_braces(word, self.trace.budget)
        fields = [field for choice in words for field in self._split(choice)]
        return [path for field in fields for path in self._matched(field, match_files)]

    def all_fields(self, words: list[Word]) -> list[str]:
        return [field for word in words for field in self.fields(word)]

    def _split(self, word: Word) -> list[Field]:
        fields: list[Field] = [[]]
        for part in self._with_home(word, False):
            texts = self._texts(part)
            self.trace.budget.spend_text(sum(map(len, texts.values)))
            self.trace.budget.spend(len(texts.values) // 8)
            for index, value in enumerate(texts.values):
                if index:
                    fields.append([])
                if value or texts.quoted:
                    fields[-1].append(Text(value, texts.literal))
        return [field for field in fields if field]

    def _texts(self, part: Part) -> Texts:
        values = self._values(part)
        quoted = part.quoted or (len(values) == 1 and isinstance(values[0], _Quoted))
        if quoted and not (isinstance(part, Parameter) and part.is_list):
            values = (" ".join(values),)
        elif not quoted and not isinstance(part, Text):
            values = self.split_at_separators(values)
        return Texts(values, quoted)

    def split_at_separators(self, values: Values) -> Values:
        separators = "".join(self.state.variables.get("IFS", (" \t\n",)))
        breaks = dict.fromkeys(map(ord, separators), "\0")
        return tuple(piece for value in values for piece in value.translate(breaks).split("\0"))

    def _matched(self, field: Field, match_files: bool) -> list[str]:
        text = "".join(piece.text for piece in field)
        options = self.state.options
        if (
            not match_files
            or "noglob" in options
            or all(piece.quoted or _SPECIAL.isdisjoint(piece.text) for piece in field)
        ):
            return [text]
        from unity_shell.globbing import expand

        return expand(
            self.trace,
            self.as_pattern(field),
            self.state.cwd,
            hidden="dotglob" in options,
            fold_case="nocaseglob" in options,
            recursive="globstar" in options,
            literal=text,
        )

    def _with_home(self, word: Word, assigned: bool) -> Word:
        """Expand a leading `~`, or one after the `=` of `name=~`."""
        first = plain(word[:1])
        before, tilde, after = first.partition("~")
        name = before.removesuffix("=").removesuffix("+")
        if not tilde or (before and not (before.endswith("=") and (assigned or name.isidentifier()))):
            return word
        user = after.partition("/")[0].partition(":")[0]  # A colon ends it too, as in `-v ~:/home`.
        rest = after.removeprefix(user)
        if not rest and len(word) > 1:
            return word
        variable = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user)
        home = (self.state.get(variable) or (self.trace.home,))[0] if variable else _home_of(user)
        return [Text(before), Text(home, True), Text(rest), *word[1:]]

    def _values(self, part: Part) -> Values:
        if isinstance(part, Text):
            return (part.text,)
        if isinstance(part, Parameter):
            from unity_shell.bash.parameters import values_of

            return values_of(part, self)
        if isinstance(part, Substitution):
            return (self._substituted(part),)
        if isinstance(part, Array):
            return tuple(self.all_fields(part.words))
        assert isinstance(part, Arithmetic)

        for name in re.findall(r"\b([A-Za-z_]\w*+) *(?:[-+*/]?=(?!=)|\+\+|--)", self.text(part.expression)):
            self.state = self.state.assign(name, (SOME,))
        return (SOME,)

    def _substituted(self, part: Substitution) -> str:
        output = Stream(self.trace.budget)
        self.shell.subshell(part.body, self.state, self.stdin if part.kind != ">" else None, output)
        if part.kind == "$":
            self.substituted.append(output)
            return output.text().rstrip("\n")
        name = f"/dev/fd/{len(self.trace.disk.files) + 63}"
        self.trace.disk.files[name] = output
        return name


def _home_of(user: str) -> str:
    """Another user's home, assumed to exist: the command was written for a machine where it does."""
    home = os.path.expanduser(f"~{user}") if user.isidentifier() else f"~{user}"
    return f"/home/{user}" if home.startswith("~") and user.isidentifier() else home
