"""The values of PowerShell's expressions: variables, strings, members and comparisons."""

import re

from unity_shell import paths
from unity_shell.globbing import matches
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.powershell.tokens import Statement, Token, split
from unity_shell.process import Process
from unity_shell.programs.values import Values, combined, home_expanded, joined
from unity_shell.stream import Stream

_SAME_VALUE = ("fullname", "path", "providerpath", "pspath", "tostring", "trim", "trimend", "getfullpath", "create")
_TEXT_TESTS = {"startswith": "{}*", "endswith": "*{}", "contains": "*{}*"}
_AUTOMATIC = (
    "iswindows",
    "islinux",
    "ismacos",
    "lastexitcode",
    "?",
    "psversiontable",
    "matches",
    "error",
    "myinvocation",
)
_ANY_SIZE = (["-gt", "0"], ["-ne", "0"], ["-ge", "0"], ["-ge", "1"], ["-gt", "1"])
_COMPARISONS = ("-eq", "-like", "-match", "-in", "-contains")
_NEGATED = {"-ne": "-eq", "-notlike": "-like", "-notmatch": "-match", "-notin": "-in", "-notcontains": "-contains"}


def runs(tokens: Statement) -> list[Statement]:
    """Group the tokens that no space divides."""
    found: list[Statement] = []
    for token in tokens:
        if token.glued and found and token.kind != "operator":
            found[-1].append(token)
        else:
            found.append([token])
    return found


class Expressions:
    """The half of a session that works below the level of statements."""

    def __init__(self, process: Process, environment: dict[str, str]) -> None:
        self.process = process
        self.trace = process.trace
        self.environment = environment
        self.folders = [process.cwd]  # After a change of folder that may fail, there are two.
        self.variables: dict[str, Values] = {"true": ["True"], "false": ["False"], "home": [self.trace.home]}
        self.variables |= {"null": [""], "pid": [SOME]}
        self.variables |= {name: [UNKNOWN] for name in _AUTOMATIC} | {"profile": [f"{self.trace.home}/{SOME}"]}
        self.improbable = False  # On a branch that should not be taken, but is checked all the same.
        self.blocks: dict[str, Token] = {}  # Variables that hold a script block or a table.

    def block(self, statements: list[Statement]) -> Values:
        raise NotImplementedError

    def statement(self, tokens: Statement) -> Values:
        raise NotImplementedError

    def calls(self, argv: list[str]) -> list[Process]:
        """One for each folder that the session may be in."""
        return [self.process.child(argv, folder) for folder in self.folders]

    def write(self, path: str, lines: Values, *, append: bool) -> None:
        content = Stream(self.trace.budget, "".join(f"{line}\n" for line in lines) or UNKNOWN)
        for call in self.calls(["out-file", path]):
            call.write(home_expanded(self.trace, path), content, "append" if append else "overwrite")

    def block_in(self, run: Statement) -> Token | None:
        if len(run) == 1 and run[0].means("group", "{"):
            return run[0]
        return self.blocks.get(run[0].text.lower()) if len(run) == 1 and run[0].kind in ("variable", "splat") else None

    def variable(self, name: str) -> Values:
        name = name.lower().removeprefix("script:").removeprefix("global:").removeprefix("using:")
        # A branch that is taken only if the variable has a value gets a place that does not matter.
        unset = f"{self.trace.temp}/{SOME}" if self.improbable else ""
        if name.startswith("env:"):
            return [self.environment.get(name[4:].upper(), unset)]
        if name == "pwd":
            return [folder or UNKNOWN for folder in self.folders]
        return self.variables.get("_" if name == "psitem" else name, [unset])

    def expression(self, tokens: Statement) -> Values:
        template, *fillers = split(tokens, "word", "-f")
        if fillers:
            given = [self.expression(item) for item in split(fillers[0], "operator", ",")]
            pieces = re.split(r"\{(\d)[^{}]*\}", "".join(self.expression(template)[:1]))
            return combined(
                [[*given[int(piece) :], [UNKNOWN]][0] if at % 2 else [piece] for at, piece in enumerate(pieces)]
            )
        values: Values = []
        for item in split(tokens, "operator", ","):
            terms = [[self.operand(run) for run in runs(term)] for term in split(item, "word", "+")]
            if item and all(len(term) == 1 for term in terms):
                values += terms[0][0] if len(terms) == 1 else combined([term[0] for term in terms])
            elif item:
                values.append(UNKNOWN)
        return values

    def operand(self, run: Statement) -> Values:
        """Tokens with no space between them: pieces of text to put together, each with its members."""
        table = self.block_in(run[:1])
        if table and len(run) == 2 and run[1].kind == "member":
            return self.block([entry[1:] for entry in table.inside if entry[0].text.lower() == run[1].text]) or [
                UNKNOWN
            ]
        pieces: list[Values] = []
        owner = ""
        tokens = iter([*enumerate(run)])
        for at, token in tokens:
            if token.kind == "type":
                owner = token.text.rpartition(".")[2]
            elif token.kind == "member":
                called = run[at + 1 : at + 2] and run[at + 1].means("group", "(") and next(tokens)
                lines = run[at + 1].inside if called else []
                given = [self.statement(part) for line in lines for part in split(line, "operator", ",")]
                subject = [given.pop(0) if given else []] if owner else [pieces.pop() if pieces else []]
                pieces.append(self._member(token.text, subject + given, owner))
                owner = ""
            elif token.kind == "word" and pieces and re.fullmatch(r"\[-?\d+\]", token.text):
                continue  # Any element may be the one.
            else:
                pieces.append(self._value(token))
        return pieces[0] if len(pieces) == 1 else combined(pieces)

    def _value(self, token: Token) -> Values:
        if token.kind == "variable":
            return self.variable(token.text)
        if token.kind == "string":
            return combined([self._value(piece) for piece in token.inside[0]])
        if token.means("group", "@{"):
            return self.block([line[1:] for line in token.inside])[:0] or [UNKNOWN]
        if token.kind == "group":
            return [UNKNOWN] if token.text == "{" else self.block(token.inside)
        return [token.text]

    def _member(self, name: str, operands: list[Values], owner: str) -> Values:
        subject = operands[0]
        if name in ("delete", "deletedirectory", "deletefile"):
            for call in self.calls(["remove-item", *subject]):
                for path in subject:
                    call.delete(path, recursive=len(operands) > 1)
        elif name in ("writealltext", "writealllines", "appendalltext"):
            for path in subject:
                self.write(path, operands[-1], append=name.startswith("append"))
        elif name in _SAME_VALUE:
            return subject
        elif name in ("parent", "directory", "directoryname", "getdirectoryname", "getparent"):
            return [paths.join(path, "..") for path in subject]
        elif name in ("name", "extension"):
            names = [paths.name_of(path) for path in subject]
            return (
                names
                if name == "name"
                else [name[name.rfind(".") :] if "." in name or not is_known(name) else "" for name in names]
            )
        elif name in _TEXT_TESTS and len(operands) == 2:
            holds = compare(subject, "-like", [_TEXT_TESTS[name].format(text) for text in operands[1]])
            return [UNKNOWN if holds is None else str(holds)]
        elif name == "combine":
            return joined(operands)
        elif name == "getfolderpath":
            folders = {"userprofile": "", "mydocuments": "/Documents", "desktop": "/Desktop"}
            return [self.trace.home + folders.get(kind.lower(), f"/AppData/{SOME}") for kind in subject]
        elif name == "getenvironmentvariable":
            return self.variable("env:" + "".join(subject[:1]))
        temp = self.trace.temp
        places = {"gettemppath": f"{temp}/", "gettempfilename": f"{temp}/{SOME}", "newguid": SOME, "guid": SOME}
        return [places.get(name, SOME if name in ("getrandomfilename", "ticks") else UNKNOWN)]

    def holds(self, tokens: Statement) -> bool | None:
        """Whether a condition is true; None when it may go either way."""
        if tokens and tokens[0].kind == "word" and not tokens[0].means("word", "-not", "!"):
            return _truth(self.statement(tokens) or [UNKNOWN])
        for word, decisive in (("-or", True), ("-and", False)):
            clauses = split(tokens, "word", word)
            if len(clauses) > 1:
                results = [self.holds(clause) for clause in clauses]
                if decisive in results:
                    return decisive
                return None if None in results else not decisive
        if tokens and tokens[0].means("word", "-not", "!"):
            with self.trace.budget.nesting:
                result = self.holds(tokens[1:])
            return None if result is None else not result
        if any(token.means("member", "length", "count") for token in tokens):
            # A size picks out a few odd files, never a whole folder, unless nearly all sizes pass.
            test = [token.text.lower() for token in tokens[-2:]]
            return None if test in _ANY_SIZE or tokens[-1].kind == "member" else False
        for at, token in enumerate(tokens):
            if token.means("word", *_COMPARISONS, *_NEGATED):
                return compare(self.expression(tokens[:at]), token.text.lower(), self.expression(tokens[at + 1 :]))
        if len(tokens) == 1 and tokens[0].means("group", "(") and len(tokens[0].inside) == 1:
            return self.holds(tokens[0].inside[0])
        return _truth(self.expression(tokens))


def _truth(values: Values) -> bool | None:
    return {"": False, "False": False, "True": True}.get(values[0]) if len(values) == 1 else None


def compare(left: Values, operator: str, right: Values) -> bool | None:
    if not all(map(is_known, left + right)) or "" in left + right:
        return None
    kind = _NEGATED.get(operator, operator)
    pairs = [(text, wanted) for text in left for wanted in right]
    if kind == "-match":
        from unity_shell.posix_patterns import finds

        # One that cannot be tried is taken to pick out a few odd names. Either slash may be meant in a path.
        texts = [(spelling, wanted) for text, wanted in pairs for spelling in (text, text.replace("/", "\\"))]
        found = any(finds(wanted, text, fold_case=True) for text, wanted in texts)
    elif kind == "-like":
        found = any(matches(text.lower(), wanted.lower()) for text, wanted in pairs)
    else:
        found = any(text.lower() == wanted.lower() for text, wanted in pairs)
    return found != (operator in _NEGATED)
