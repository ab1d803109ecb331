"""Commands that the model calls all day. Importing Click takes longer than any of them, so a plain call skips it.

Such a command is declared once, here in Unity's terms. Help, completion and every call that is not plain go to the
Click command that is built from the same declaration.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    import click


class WrongUse(Exception):
    """The arguments do not go together. Raise it before anything is changed: Click then repeats the call."""


class Argument:
    def __init__(self, name: str, *, required: bool = True, many: bool = False) -> None:
        self.name = name
        self.required = required and not many
        self.many = many

    def as_click(self) -> click.Parameter:
        import click

        return click.Argument([self.name], required=self.required, nargs=-1 if self.many else 1)


class Option:
    """Without a `metavar` or `choices`, it is a flag."""

    def __init__(
        self, flag: str, name: str, about: str, *, metavar: str = "", choices: Sequence[str] = (), many: bool = False
    ) -> None:
        self.flag = flag
        self.name = name
        self.about = about
        self.metavar = metavar
        self.choices = choices
        self.many = many
        self.takes_value = bool(metavar or choices)

    @property
    def default(self) -> object:
        if self.many:
            return ()
        return None if self.takes_value else False

    def as_click(self) -> click.Parameter:
        import click

        if not self.takes_value:
            return click.Option([self.flag, self.name], help=self.about, is_flag=True)
        kind = click.Choice(self.choices, case_sensitive=False) if self.choices else click.STRING
        metavar = self.metavar or None
        return click.Option([self.flag, self.name], help=self.about, type=kind, metavar=metavar, multiple=self.many)


JSON = Option("--json", "as_json", "Print the result as JSON.")


class Command:
    """With `free_text`, an argument may start with a dash. With `options_first`, all after the first one is text."""

    def __init__(
        self, run: Callable[..., None], parameters: Sequence[Argument | Option], free_text: bool, options_first: bool
    ) -> None:
        self.run = run
        self.parameters = parameters
        self.free_text = free_text
        self.options_first = options_first

    def try_plainly(self, words: Sequence[str]) -> bool:
        """Run it, if the words leave no doubt. Gives whether it ran."""
        if (values := self.read(words)) is None:
            return False
        try:
            self.run(**values)
        except WrongUse:
            return False
        return True

    def read(self, words: Sequence[str]) -> dict[str, object] | None:
        options = {each.flag: each for each in self.parameters if isinstance(each, Option)}
        values = {option.name: option.default for option in options.values()}
        repeated: dict[str, list[str]] = {}
        operands: list[str] = []
        remaining = iter(words)
        for word in remaining:
            option = options.get(word)
            if word == "-" or not word.startswith("-") or (operands and self.options_first):
                operands.append(word)
            elif not option:
                return None
            elif not option.takes_value:
                values[option.name] = True
            elif (value := next(remaining, None)) is None or (option.choices and value not in option.choices):
                return None
            elif option.many:
                repeated.setdefault(option.name, []).append(value)
                values[option.name] = tuple(repeated[option.name])
            else:
                values[option.name] = value

        for argument in (each for each in self.parameters if isinstance(each, Argument)):
            if argument.many:
                values[argument.name], operands = tuple(operands), []
            elif operands or not argument.required:
                values[argument.name] = operands.pop(0) if operands else None
            else:
                return None
        return None if operands else values

    def as_click(self, name: str) -> click.Command:
        import click

        def callback(**values: object) -> None:
            try:
                self.run(**values)
            except WrongUse as error:
                raise click.UsageError(str(error)) from None

        settings: dict[str, object] = {"allow_interspersed_args": not self.options_first}
        if self.free_text:  # A short option would be found inside such text.
            settings |= {"ignore_unknown_options": True, "help_option_names": ["--help"]}
        parameters = [each.as_click() for each in self.parameters]
        return click.Command(name, settings, callback, parameters, help=self.run.__doc__)


class Group:
    def __init__(self, about: str, commands: dict[str, Command]) -> None:
        self.about = about
        self.commands = commands

    def try_plainly(self, words: Sequence[str]) -> bool:
        return bool(words) and words[0] in self.commands and self.commands[words[0]].try_plainly(words[1:])

    def as_click(self, name: str) -> click.Command:
        import click

        return click.Group(name, {key: each.as_click(key) for key, each in self.commands.items()}, help=self.about)


def command(
    *parameters: Argument | Option, free_text: bool = False, options_first: bool = False
) -> Callable[[Callable[..., None]], Command]:
    return lambda run: Command(run, parameters, free_text, options_first)
