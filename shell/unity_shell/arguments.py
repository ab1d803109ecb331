"""A program's arguments, split the way getopt does it."""


class Arguments:
    """`valued` lists the options that take a value, and `attached` the short ones that take it only as in `-i.bak`.

    With `in_order`, the first operand ends the options. Any of the long options in `shortened` may be cut short.
    """

    def __init__(
        self, args: list[str], valued: str = "", *, in_order: bool = False, attached: str = "", shortened: str = ""
    ) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.before_dashes: int | None = None  # How many operands precede `--`.
        takes_value = set(valued.split())
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.before_dashes = len(self.operands)
                self.operands += rest
            elif arg == "-" or not arg.startswith("-"):
                self.operands.append(arg)
                if in_order:
                    self.operands += rest
            elif arg.startswith("--") or arg in takes_value:
                name, equals, value = arg.partition("=")
                name = _completed(name, shortened.split())
                self.options.append((name, next(rest, "") if name in takes_value and not equals else value))
            else:
                for position, letter in enumerate(arg[1:], 2):
                    name = f"-{letter}"
                    if name in takes_value:
                        self.options.append((name, arg[position:] or next(rest, "")))
                        break
                    if name in attached.split():
                        self.options.append((name, arg[position:]))
                        break
                    self.options.append((name, ""))

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def abbreviates(self, long_name: str) -> bool:
        """GNU programs accept any unambiguous start of a long option."""
        return any(len(name) > 2 and long_name.startswith(name) for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def value(self, *names: str) -> str | None:
        values = self.values(*names)
        return values[-1] if values else None

    def operand(self, position: int) -> str:
        """The operand at that position, or ""."""
        return self.operands[position] if position < len(self.operands) else ""


def _completed(name: str, long_names: list[str]) -> str:
    if name in long_names or not name.startswith("--"):
        return name
    return next((full for full in long_names if full.startswith(name)), name)


def all_but(switches: str, args: list[str]) -> str:
    """For a program whose long options take a value unless they are among a few switches: those of `args` that do."""
    takes_none = {"--", "--help", "--version", *switches.split()}
    named = {arg for arg in args if arg.startswith("--") and " " not in arg and not arg.startswith("--no-")}
    return " ".join(named - takes_none)
