"""Which of a Python file runs when the file does."""

import ast
from collections.abc import Iterator

from unity_shell.program import Program

Function = ast.FunctionDef | ast.AsyncFunctionDef
# These call the function that they are given.
_STARTERS = ("run", "Fire", "run_until_complete", "run_sync", "Thread", "submit", "map", "register", "partial")
_DECLARES_OPTION = ("add_argument", "add_option", "option")
_CHOOSERS = ("arg", "cmd", "command", "action", "mode", "choice", "opt")


def live(program: Program) -> str:
    try:
        tree = ast.parse(program.text)
    except (SyntaxError, ValueError, MemoryError):
        return program.text  # A newer Python may accept it, so all of it counts.
    lines = [line.encode() for line in program.text.split("\n")]  # The parser counts columns in bytes.
    for body in sorted(Run(program, tree).dead, key=lambda body: (body[0].lineno, body[0].col_offset), reverse=True):
        first, last = body[0], body[-1]
        start = min([first.lineno, *(each.lineno for each in getattr(first, "decorator_list", ()))]) - 1
        end = (last.end_lineno or last.lineno) - 1
        before, after = lines[start][: first.col_offset], lines[end][last.end_col_offset :]
        rest = after if start == end and after.lstrip().startswith(b";") else b""
        lines[start : end + 1] = [before + b"pass" + rest, *[b""] * (end - start)]
    return b"\n".join(lines).decode()


class Run:
    """A function runs if running code calls its name. `dead` has the statements that do not, in runs of neighbours."""

    def __init__(self, program: Program, tree: ast.Module) -> None:
        self.program = program
        self.unset_options = _unset_options(program, tree)
        keywords = (each for each in ast.walk(tree) if isinstance(each, ast.keyword))
        self.defaults = {_text(keyword.value) for keyword in keywords if keyword.arg == "default"}
        self.waiting: list[Function] = []
        self.called = {"__init__", "__enter__", "__exit__", "__aenter__", "__aexit__", "__call__"}
        if "/management/commands/" in program.path:  # Django calls these.
            self.called |= {"handle", "add_arguments"}
        self.dead: list[list[ast.stmt]] = []
        self._visit(tree)
        commands = [each for each in self.waiting if _command_names(each)]
        self.only_command = commands[0] if len(commands) == 1 and "typer" in program.text else None
        while due := [each for each in self.waiting if self._is_called(each)]:
            self.waiting = [each for each in self.waiting if each not in due]
            for function in due:
                for statement in function.body:
                    self._visit(statement)
        self.dead += [[function] for function in self.waiting]

    def _is_called(self, function: Function) -> bool:
        """Or picked by an argument, as a subcommand is."""
        names = [function.name, function.name.removeprefix("cmd_").removeprefix("do_"), *_command_names(function)]
        return function.name in self.called or function is self.only_command or any(map(self.program.is_given, names))

    def _visit(self, node: ast.AST) -> None:
        if isinstance(node, Function):
            self.waiting.append(node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            self.dead.append([node])  # A docstring.
        elif isinstance(node, ast.If) and not self._may_hold(node.test):
            self.dead.append(node.body)
            for statement in node.orelse:
                self._visit(statement)
        else:
            if isinstance(node, ast.Call):
                self.called.add(_name(node.func))
                if _name(node.func) in _STARTERS:
                    self.called.update(map(_name, [*node.args, *(keyword.value for keyword in node.keywords)]))
            for child in ast.iter_child_nodes(node):
                self._visit(child)

    def _may_hold(self, test: ast.expr) -> bool:
        """False only if it asks for an option or a subcommand that the command does not give."""
        if isinstance(test, ast.BoolOp):
            return (all if isinstance(test.op, ast.And) else any)(map(self._may_hold, test.values))
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq | ast.In):
            words = [word for side in (test.left, *test.comparators) for word in _texts(side)]
            names = [_name(each).lower() for each in ast.walk(test) if isinstance(each, ast.Name | ast.Attribute)]
            is_choice = words and any(chooser in name for name in names for chooser in _CHOOSERS)
            return not is_choice or any(self.program.is_given(word) or word in self.defaults for word in words)
        return not isinstance(test, ast.Name | ast.Attribute) or _name(test) not in self.unset_options


def _unset_options(program: Program, tree: ast.Module) -> set[str]:
    """The options that the file declares, that are off by default, and that the command does not give."""
    found = set()
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and _name(call.func) in _DECLARES_OPTION:
            spellings = [text for arg in call.args if (text := _text(arg)).startswith("-")]
            settings = {keyword.arg: keyword.value for keyword in call.keywords}
            default = settings.get("default", ast.Constant(None))
            is_off = isinstance(default, ast.Constant) and not default.value
            is_off = is_off and _text(settings.get("action")) != "store_false"
            if is_off and not any(program.is_given(word) for each in spellings for word in each.split("/")):
                found |= {_text(settings.get("dest")) or each.lstrip("-").replace("-", "_") for each in spellings}
    return found


def _command_names(function: Function) -> list[str]:
    """As `@app.command("reset")` gives them."""
    for decorator in function.decorator_list:
        call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
        if _name(call.func) == "command":
            return [function.name, *map(_text, call.args), *(_text(keyword.value) for keyword in call.keywords)]
    return []


def _name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _text(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _texts(node: ast.expr) -> Iterator[str]:
    return filter(None, map(_text, node.elts if isinstance(node, ast.List | ast.Tuple | ast.Set) else [node]))
