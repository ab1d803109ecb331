"""The plain cases of Python: deletes, writes and commands whose arguments can be read off the script."""

import ast
from collections.abc import Iterable
from string import Template

from unity_shell import paths
from unity_shell.limits import Unreadable
from unity_shell.marks import SOME, UNKNOWN
from unity_shell.process import Process
from unity_shell.programs.values import (
    MAX_LENGTH,
    Values,
    combined,
    contents,
    home_expanded,
    joined,
    matching,
    replaced,
    written,
)
from unity_shell.stream import Stream

# The lines of a file, as a value. What a script puts among them follows.
LINES = f"{UNKNOWN}\n{UNKNOWN}"
Function = ast.FunctionDef | ast.AsyncFunctionDef
_MARK_NAMES = {UNKNOWN: "unknown_to_the_guard_", SOME: "some_name_to_the_guard_"}
_SAME_TEXT = {"str", "fspath", "list", "sorted", "strip", "as_posix", "normpath", "quote", "reversed"}
_KIND_BY_MODE = {"w": "overwrite", "a": "append"}
_ABSOLUTE = {"resolve", "absolute", "abspath", "realpath"}
_RUNNING = {"system", "popen", "run", "call", "check_call", "check_output", "Popen", "getoutput", "getstatusoutput"}
_TEMPORARY = {"mkdtemp", "TemporaryDirectory", "mktemp", "NamedTemporaryFile"}


def run_script(call: Process, script: str, args: list[str]) -> None:
    for mark, name in _MARK_NAMES.items():
        script = script.replace(mark, name)
    try:
        tree = ast.parse(script)
    except (SyntaxError, ValueError, MemoryError) as error:
        # A newer Python may accept it, so it matters only if it looks as though it deletes or runs something.
        if any(word in script for word in ("rmtree", "unlink(", "os.remove", "os.system", "subprocess.")):
            raise Unreadable(f"its Python cannot be read ({error})") from None
        return
    Script(call, args).follow(tree)


class Script:
    """An expression's value is the list of texts that it may be, or that it holds. `*` stands for a listing."""

    def __init__(self, call: Process, args: list[str]) -> None:
        self.call = call
        self.args = args
        self.variables: dict[str, Values] = {"__file__": args[:1]}
        self.imports: dict[str, str] = {}
        self.functions: dict[str, Function] = {}
        self.opened: dict[str, Stream] = {}  # What is written to each path.
        self.returned: Values = []
        self.conditional = False
        self.loops = 0

    def follow(self, node: ast.AST) -> None:
        self.call.trace.budget.spend()
        if isinstance(node, ast.expr):
            self.value(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            self.imports |= {alias.asname or alias.name: module + alias.name for alias in node.names}
        elif isinstance(node, Function):
            self.functions[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            values = self.value(node.value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.bind(target, values)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            self.extend(node.target, node)
        elif isinstance(node, ast.Return) and node.value:
            self.returned += self.value(node.value)
        elif isinstance(node, ast.withitem) and node.optional_vars:
            self.bind(node.optional_vars, self.value(node.context_expr))
        elif isinstance(node, ast.For):
            self.bind(node.target, self.value(node.iter))
            self.loops += 1
            self.follow_all(node.body + node.orelse)
            self.loops -= 1
        else:
            # After `if ...: continue`, the rest of the loop is conditional too, so this is never taken back.
            self.conditional |= isinstance(node, ast.If) and not _only_tests_kind(node.test)
            self.follow_all(ast.iter_child_nodes(node))

    def follow_all(self, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            self.follow(node)

    def bind(self, target: ast.expr, values: Values) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = values
        elif isinstance(target, ast.Subscript):
            self.put_into(target.value, values)
        elif isinstance(target, ast.Tuple):
            walked = len(target.elts) == 3 and all(value.endswith(SOME) for value in values)
            for at, element in enumerate(target.elts):
                of_walk = [SOME] if at else values  # The folder, then the names in it.
                self.bind(element, of_walk if walked else [UNKNOWN])

    def put_into(self, holder: ast.expr, values: Values) -> None:
        if isinstance(holder, ast.Name) and (lines := self.value(holder))[0].startswith(LINES):
            self.variables[holder.id] = ["\n".join([*lines, *values, UNKNOWN])[:MAX_LENGTH]]

    def extend(self, variable: ast.Name, node: ast.AugAssign) -> None:
        before, more = self.value(variable), self.value(node.value)
        if isinstance(node.op, ast.Div):
            self.bind(variable, joined([before, more]))
        elif isinstance(node.value, ast.Constant | ast.JoinedStr | ast.BinOp) and isinstance(node.op, ast.Add):
            self.bind(variable, combined([before, more]))
        elif len(before) == 1 and "\n" in before[0]:  # A file's text, and no list of paths.
            self.bind(variable, combined([before, more[:1]]))
        else:
            self.bind(variable, before + more)

    def dotted(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        if isinstance(node, ast.Call) and self.dotted(node.func) == "__import__" and node.args:
            return self.value(node.args[0])[0]
        return self.imports.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def value(self, node: ast.expr) -> Values:
        self.call.trace.budget.spend()
        if isinstance(node, ast.Constant):
            text = str(node.value)
            for mark, name in _MARK_NAMES.items():
                text = text.replace(name, mark)
            return [text]
        if isinstance(node, ast.Name):
            return self.variables.get(node.id) or [UNKNOWN]
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return [value for element in node.elts for value in self.value(element)] or [UNKNOWN]
        if isinstance(node, ast.JoinedStr):
            return combined([self.value(part) for part in node.values])
        if isinstance(node, ast.FormattedValue | ast.Starred | ast.Await):
            return self.value(node.value)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
            sides = [self.value(node.left), self.value(node.right)]
            return combined(sides) if isinstance(node.op, ast.Add) else joined(sides)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            fillers = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
            return _filled(self.value(node.left)[0].replace("%d", "%s"), "%s", [self.value(part) for part in fillers])
        if isinstance(node, ast.Call):
            return self.called(node)
        if isinstance(node, ast.Attribute):
            return self.attribute(node)
        if isinstance(node, ast.Subscript) and self.dotted(node.value) in ("os.environ", "sys.argv"):
            key = self.value(node.slice)[0]
            known = self.call.env | {str(at): arg for at, arg in enumerate(self.args)}
            return self.args[1:] if isinstance(node.slice, ast.Slice) else [known.get(key, UNKNOWN)]
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Attribute) and node.value.attr == "parents":
            ways_up = {str(level): "/.." * (level + 1) for level in range(9)}
            up = ways_up.get(self.value(node.slice)[0])
            return [path + up for path in self.value(node.value.value)] if up else [UNKNOWN]
        if isinstance(node, ast.ListComp | ast.GeneratorExp | ast.SetComp):
            for loop in node.generators:
                self.bind(loop.target, self.value(loop.iter))
                self.conditional |= bool(loop.ifs)
            return self.value(node.elt)
        self.follow_all(ast.iter_child_nodes(node))
        return [UNKNOWN]

    def attribute(self, node: ast.Attribute) -> Values:
        values = self.value(node.value)
        if node.attr == "parent":
            return [paths.join(value, "..") for value in values]
        return values if node.attr in ("path", "name") else [UNKNOWN]

    def called(self, node: ast.Call) -> Values:
        module, _, name = self.dotted(node.func).rpartition(".")
        if name == "map" and len(node.args) > 1:
            return self.called(ast.Call(node.args[0], node.args[1:], []))
        owner = self.value(node.func.value) if isinstance(node.func, ast.Attribute) else [UNKNOWN]
        given = [self.value(arg) for arg in node.args]
        named = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        if isinstance(node.func, ast.Name) and not module and name in self.functions:
            return self.own_function(self.functions.pop(name), given, named)
        if name in ("append", "insert", "extend") and isinstance(node.func, ast.Attribute) and given:
            self.put_into(node.func.value, given[-1])
        is_function = module in ("", "os", "os.path", "shutil", "glob", "subprocess", "shlex", "send2trash", "pathlib")
        # A method of a path is read as the function that takes the path first.
        operands = given if is_function and not self.dotted(node.func).startswith(".") else [owner, *given]
        if self.is_method(name) and module.partition(".")[0] not in self.imports.values():
            return self.own_function(self.functions.pop(name), operands, named)
        operands = operands or [named.get("path") or named.get("args") or ["."]]
        self.call = self.call.at_line(getattr(node, "lineno", self.call.line), conditional=self.conditional)
        if name in _RUNNING and module in ("os", "subprocess"):
            self.command(node, operands[0], named)
        else:
            self.file_effects(f"{module}.{name}" if name in ("remove", "rename", "move") else name, operands, named)
        return self.result(module, name, operands, given)

    def is_method(self, name: str) -> bool:
        return name in self.functions and [each.arg for each in self.functions[name].args.args[:1]] == ["self"]

    def own_function(self, function: Function, given: list[Values], named: dict[str, Values]) -> Values:
        """Follow the body. The function is out of reach meanwhile, so recursion ends."""
        names = [argument.arg for argument in function.args.args]
        defaults = zip(names[::-1], map(self.value, function.args.defaults[::-1]), strict=False)
        self.variables |= {name: [UNKNOWN] for name in names} | dict(defaults) | dict(zip(names, given, strict=False))
        self.variables |= named
        outer, self.returned = self.returned, []
        self.follow_all(function.body)
        returned, self.returned = self.returned, outer
        self.functions[function.name] = function
        return returned or [UNKNOWN]

    def command(self, node: ast.Call, words: Values, named: dict[str, Values]) -> None:
        is_line = self.dotted(node.func).startswith(("os.", "subprocess.get")) or named.get("shell") == ["True"]
        for argv in [["sh", "-c", line] for line in words] if is_line else [words]:
            self.call.run_in(self.call.folder(named["cwd"][0]) if "cwd" in named else self.call.cwd, argv)

    def file_effects(self, name: str, operands: list[Values], named: dict[str, Values]) -> None:
        call = self.call
        if name in ("rmtree", "send2trash", "os.remove", "unlink"):
            for path in operands[0]:
                for match in matching(call, path, filtered=self.conditional):
                    call.delete(match, recursive=name in ("rmtree", "send2trash"))
        elif name in ("shutil.move", "os.rename") and len(operands) > 1:
            call.run(["mv", *operands[0], operands[1][0]])
        elif name in ("copy", "copy2", "copyfile") and len(operands) == 2:
            call.run(["cp", *operands[0], operands[1][0]])
        elif name == "chdir":
            call.cwd = call.folder(operands[0][0])
        elif name in ("open", "write_text", "write_bytes"):
            mode = "w" if name != "open" else (named.get("mode") or [*operands, ["r"]][1])[0]
            for path in operands[0] if set(mode) <= set("rwabt+") and set(mode) & set("wa+") else []:
                is_plain_open = name == "open" and mode.strip("bt") == "w"
                unknown_unless_empty = [""] if is_plain_open else [UNKNOWN]
                content = written(call, operands[1] if name == "write_text" and operands[1:] else unknown_unless_empty)
                self.opened[path] = content
                call.write(path, content, _KIND_BY_MODE.get(mode.strip("bt+"), "edit"))
        elif name in ("write", "writelines") and len(operands) == 2 and operands[0][0] in self.opened:
            is_certain = len(operands[1]) == 1 and not self.conditional and not self.loops
            self.opened[operands[0][0]].add(operands[1][0] if is_certain else UNKNOWN.join(["", *operands[1][:1], ""]))
        elif name != "close":  # As in `json.dump(data, file)`.
            for values in (*operands, *named.values()):
                if values and values[0] in self.opened:
                    self.opened[values[0]].add(UNKNOWN)

    def result(self, module: str, name: str, operands: list[Values], given: list[Values]) -> Values:
        first, trace = operands[0], self.call.trace
        if name in ("Path", "PurePath", "joinpath") or (module, name) == ("os.path", "join"):
            return joined(operands)
        if name in _SAME_TEXT or name == "open":
            return first
        if name in ("read", "read_text") and not given:
            return contents(self.call, first)
        if name in ("readlines", "splitlines") or (name == "split" and given == [["\n"]]):
            return [LINES]
        if name == "join" and len(given) == 1 and given[0][0].startswith(LINES):
            return given[0]
        if name == "replace" and module != "os" and len(given) in (2, 3):
            count = "".join(given[2]) if given[2:] else "-1"
            return replaced(first, given[0], given[1], int(count) if count.isdecimal() and len(count) < 9 else -1)
        if (module, name) == ("re", "sub") and len(given) > 2:
            literal = [each.replace("\\n", "\n") for each in given[0]]
            is_plain = len(given) == 3 and set("\\.^$*+?{}[]|()").isdisjoint("".join(literal))
            return replaced(given[2], literal if is_plain else [UNKNOWN], given[1])
        if name in _ABSOLUTE:
            return joined([[self.call.cwd or UNKNOWN], first])
        if name == "expandvars":
            return [Template(value).safe_substitute(self.call.env) for value in first]
        if name == "format":
            return _filled(first[0], "{}", given)
        if name == "expanduser":
            return [home_expanded(trace, value) for value in first]
        if name == "dirname":
            return [paths.join(value, "..") for value in first]
        if name == "split" and len(operands) == 1:
            return [word.strip("'\"") for value in first for word in value.split()] or [UNKNOWN]
        if (name == "getenv" or (module, name) == ("os.environ", "get")) and given:
            return [self.call.env[given[0][0]]] if given[0][0] in self.call.env else [*given, [UNKNOWN]][1]
        if name == "rglob":
            return joined([first, [SOME], *operands[1:2]])
        if name in ("glob", "iglob"):
            return first if module == "glob" else joined([first, *operands[1:2]])
        if name in ("iterdir", "scandir", "walk"):
            return joined([first, [SOME if name == "walk" else "*"]])
        if name in _TEMPORARY:
            return [paths.join(trace.temp, SOME)]
        places = {
            "home": trace.home,
            "cwd": self.call.cwd,
            "getcwd": self.call.cwd,
            "gettempdir": trace.temp,
            "listdir": "*",
        }
        return [places.get(name) or UNKNOWN]


def _filled(template: str, slot: str, fillers: list[Values]) -> Values:
    first, *texts = template.split(slot)
    if len(texts) != len(fillers) or not texts:
        return [UNKNOWN]
    return combined(
        [[first], *(part for filler, text in zip(fillers, texts, strict=True) for part in (filler, [text]))]
    )


def _only_tests_kind(test: ast.expr) -> bool:
    """Whether the condition asks only if a path exists or what kind it is, or if the script is the main one."""
    if isinstance(test, ast.Call) and isinstance(test.func, ast.Attribute):
        return test.func.attr in ("exists", "is_dir", "is_file", "isdir", "isfile")
    return isinstance(test, ast.Compare) and isinstance(test.left, ast.Name) and test.left.id == "__name__"
