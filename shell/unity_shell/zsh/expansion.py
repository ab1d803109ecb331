"""From words to arguments in zsh, which neither splits a parameter's value nor takes it for a pattern."""

from unity_shell.bash.expansion import Expansion, Field, Texts
from unity_shell.bash.state import Values
from unity_shell.bash.syntax import Parameter, Part, Text, Word, plain
from unity_shell.globbing import expand
from unity_shell.zsh.parameters import value_of
from unity_shell.zsh.parser import ZshParameter

_QUALIFIERS = frozenset("DN.@/*^-+,[]0123456789amcLkMoOnhwFTUxr")


class ZshExpansion(Expansion):
    first_index = 1

    def fields(self, word: Word, *, match_files: bool = True) -> list[str]:
        text = plain(word)
        if text.startswith("=") and text[1:].isidentifier():
            return [f"/usr/bin/{text[1:]}"]  # The program of that name.
        for at, part in enumerate(word):
            if isinstance(part, ZshParameter) and "^" in part.signs:
                choices = [[*word[:at], Text(value, True), *word[at + 1 :]] for value in self._values(part)]
                self.trace.budget.spend(len(choices))
                return self.all_fields(choices)
        return super().fields(word, match_files=match_files)

    def _values(self, part: Part) -> Values:
        if isinstance(part, Parameter):
            return value_of(part, self).texts
        return super()._values(part)

    def _texts(self, part: Part) -> Texts:
        if isinstance(part, Text) or not (isinstance(part, Parameter) or part.quoted):
            texts = super()._texts(part)
            texts.literal = part.quoted or not isinstance(part, Text)
            return texts
        values = self._values(part)
        if part.quoted and not values and not _keeps_apart(part):
            values = ("",)
        texts = Texts(values, part.quoted)
        texts.literal = part.quoted or not (isinstance(part, ZshParameter) and "~" in part.signs)
        return texts

    def _matched(self, field: Field, match_files: bool) -> list[str]:
        bare = "".join(piece.text for piece in field if not piece.quoted)
        if "(" not in bare or not match_files or "noglob" in self.state.options:
            return super()._matched(field, match_files)

        written = "".join(piece.text for piece in field)
        before, _, qualifiers = written.removesuffix(")").rpartition("(")
        if bare.endswith(f"({qualifiers})") and before[-1:] not in ("", "/") and _QUALIFIERS.issuperset(qualifiers):
            field = _without_last(field, len(qualifiers) + 2)
        else:
            qualifiers = ""
        pattern = "".join(
            self.as_pattern([piece]) if piece.quoted else piece.text.replace("(", "@(") for piece in field
        )
        hidden = "D" in qualifiers or "dotglob" in self.state.options
        found = expand(self.trace, pattern, self.state.cwd, hidden=hidden, literal=written, recursive=True)
        if found == [written]:
            return [] if "N" in qualifiers else found
        disk, kinds = self.trace.disk, qualifiers.replace("D", "").replace("N", "")
        if kinds in (".", "/"):
            is_kind = disk.is_file if kinds == "." else disk.is_folder
            found = [path for path in found if is_kind(disk.resolve(path, self.state.cwd))]
        return [str(path) for path in found] if kinds else found  # A filter ends a sweep.


def _keeps_apart(part: Part) -> bool:
    return isinstance(part, Parameter) and (part.is_list or (isinstance(part, ZshParameter) and "@" in part.flags))


def _without_last(field: Field, count: int) -> Field:
    """Without its last characters."""
    field = list(field)
    while field and count >= len(field[-1].text):
        count -= len(field.pop().text)
    return [*field[:-1], Text(field[-1].text[:-count])] if field and count else field
