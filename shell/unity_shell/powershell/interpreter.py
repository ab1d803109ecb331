"""Following a PowerShell script: its statements, pipelines and commands."""

from unity_shell import windows
from unity_shell.call import program_name
from unity_shell.limits import MAX_FOLDERS
from unity_shell.marks import UNKNOWN
from unity_shell.powershell.cmdlets import CMDLETS
from unity_shell.powershell.expressions import Expressions, runs
from unity_shell.powershell.invocation import Invocation
from unity_shell.powershell.tokens import Statement, Token, parse, split
from unity_shell.process import Process
from unity_shell.programs.values import MAX_VALUES, Values, home_expanded
from unity_shell.repetition import rounds
from unity_shell.stream import Stream

_BRANCHING = ("if", "elseif", "else", "switch", "while", "for", "do", "try", "catch", "finally", "trap")
_CLAUSES = ("until", "-regex", "-wildcard")
_PRINTING = ("select", "sls", "where", "sort", "format", "out-string", "out-host", "write", "convert", "more")
_READ_ONLY = ("home", "pid", "host", "pshome", "true", "false", "null", "error", "shellid", "iswindows")
_SECTIONS = ("begin", "process", "end")


def run_script(call: Process, script: str, args: list[str]) -> None:
    call.trace.disk.windows_names = True
    session = Runspace(call)
    folder = f"{args[0]}/.." if args[0].lower().endswith(".ps1") else "."
    session.variables |= {"args": args[1:], "psscriptroot": [call.resolve(folder)]}
    call.output.add("".join(f"{line}\n" for line in session.evaluate(script)))


class Runspace(Expressions):
    def __init__(self, process: Process) -> None:
        super().__init__(process, windows.environment(process))
        self.functions: dict[str, Token] = {}
        self.pushed: list[list[str | None]] = []
        self.stops_on_error = False  # Whether the next command runs only if this one succeeds.
        self.top_level = self.trace.budget.nesting.depth + 1
        self.only_shown = False  # Nothing reads the output of the command being followed.
        self.is_shown = False  # Some of it may get to the end of the pipeline.
        self.conditions = 0
        self.looping = {"psitem"}  # The names of loop variables.
        self.tested: set[str] = set()  # Paths that Test-Path was asked about.

    def evaluate(self, script: str) -> Values:
        return self.block(parse(script, self.trace.budget))

    def block(self, statements: list[Statement]) -> Values:
        return [value for statement in statements for value in self.statement(statement)][:MAX_VALUES]

    def statement(self, tokens: Statement) -> Values:
        self.trace.budget.spend()
        with self.trace.budget.nesting:
            return self._statement(tokens) if tokens else []

    def _statement(self, tokens: Statement) -> Values:
        first = tokens[0]
        if first.means("word", "function", "filter") and len(tokens) > 2:
            return self._define(tokens)
        if first.means("word", "foreach") and len(tokens) > 2 and tokens[1].means("group", "(") and tokens[1].inside:
            head = [token for line in tokens[1].inside for token in line]
            return self.each(self.statement(head[2:]), tokens[2], head[0].text) + self.statement(tokens[3:])
        if first.means("word", *_BRANCHING, *_SECTIONS):
            return self._branches(tokens)
        if first.means("word", "return", "throw", "exit"):
            return self.statement(tokens[1:])
        if first.means("word", "param"):
            self._bind(tokens[1:2], self.variables.get("args", []))
            return self.statement(tokens[2:])
        for at, token in enumerate(tokens[:4]):
            if token.means("operator", "=", "+=") and first.kind != "word":
                return self._assign(tokens[at - 1], token.text, tokens[at + 1 :])
        output: Values = []
        links = [token.text for token in tokens if token.means("operator", "&&", "||")]
        for pipeline, link in zip(split(tokens, "operator", "&&", "||"), [*links, ""], strict=True):
            self.stops_on_error = link == "&&" or "stop" in map(str.lower, self.variable("ErrorActionPreference"))
            piped: Values | None = None
            stages = split(pipeline, "operator", "|")
            at_top = self.trace.budget.nesting.depth == self.top_level
            ends_shown = at_top and _is_shown(stages[-1], alone=len(stages) == 1)
            for stage in stages:
                self.only_shown, self.is_shown = at_top and stage is stages[-1], ends_shown
                piped = self._stage(stage, piped)
            output += piped or []
        return output

    def each(self, items: Values, body: Token, name: str = "_") -> Values:
        output: Values = []
        self.looping.add(name.lower())
        if name.lower() in _READ_ONLY:
            return []
        for item in rounds(self.trace, items):
            self.variables[name.lower()] = [item]
            output += self.block(body.inside)
        return output

    def _define(self, tokens: Statement) -> Values:
        at = 3 if tokens[2].means("group", "(") and len(tokens) > 3 else 2
        declared = [[Token("word", "param"), tokens[2]]] if at == 3 else []
        self.functions[tokens[1].text.lower()] = Token("group", "{", declared + tokens[at].inside)
        return self.statement(tokens[at + 1 :])

    def _bind(self, declaration: Statement, args: Values) -> None:
        """Give each declared parameter its argument, by name or by position, or else its default."""
        named = {arg[1:].lower(): at for at, arg in enumerate(args) if arg.startswith("-")}
        loose = [arg for at, arg in enumerate(args) if not arg.startswith("-") and at - 1 not in named.values()]
        tokens = [token for group in declaration for line in group.inside for token in line]
        for parameter in split(tokens, "operator", ","):
            head, *default = split(parameter, "operator", "=")
            name = next((token.text.lower() for token in reversed(head) if token.kind == "variable"), "")
            if name in named:
                self.variables[name] = args[named[name] + 1 :][:1]
            elif loose:
                self.variables[name] = [loose.pop(0)]
            else:
                self.variables[name] = self.statement(default[0]) if default else []

    def _branches(self, tokens: Statement) -> Values:
        output: Values = []
        condition: list[Statement] = []
        for at, token in enumerate(tokens):
            if token.means("group", "("):
                condition = token.inside
            elif token.kind == "group" and tokens[at - 1].means("word", "try", "finally", "do", *_SECTIONS):
                output += self.block(token.inside)
            elif token.kind == "group" and tokens[0].means("word", "switch"):
                self.block(condition)
                for arm in (arm for line in token.inside for arm in line if arm.means("group", "{")):
                    output += self._branch([], arm.inside)
            elif token.kind == "group":
                output += self._branch(condition, token.inside)
                condition = []
            elif token.kind in ("word", "variable") and not token.means("word", *_BRANCHING, *_SECTIONS, *_CLAUSES):
                return output + self.statement(tokens[at:])
        return output

    def _branch(self, condition: list[Statement], body: list[Statement]) -> Values:
        holds = self.holds(condition[0]) if len(condition) == 1 else None
        self.block(condition if len(condition) > 1 else [])
        if holds:
            return self.block(body)
        # Only a test of a loop's item is trusted to fail. One that rests on the environment may be wrong.
        if holds is False and any(token.text.lower() in self.looping for token in condition[0]):
            return []
        folders, improbable = self.folders, self.improbable
        self.improbable = improbable or holds is False
        self.conditions += 1
        output = self.block(body)
        self.conditions -= 1
        self.folders, self.improbable = list(dict.fromkeys(self.folders + folders))[:MAX_FOLDERS], improbable
        return output

    def _assign(self, target: Token, operator: str, tokens: Statement) -> Values:
        name = target.text.lower().removeprefix("script:").removeprefix("global:")
        if len(tokens) == 1 and tokens[0].means("group", "{", "@{"):
            self.blocks[name] = tokens[0]
            return []
        values = self.statement(tokens)
        if name.startswith("env:"):
            self.environment[name[4:].upper()] = "".join(values[:1])
        elif target.kind == "variable" and name not in _READ_ONLY:  # The script goes on past the error.
            kept = self.variables.get(name, []) if operator == "+=" or self.conditions else []
            self.variables[name] = list(dict.fromkeys(kept + values))[:MAX_VALUES]
        return []

    def _stage(self, tokens: Statement, piped: Values | None) -> Values:
        redirects = [at for at, token in enumerate(tokens) if token.kind == "operator" and ">" in token.text]
        words = tokens[: redirects[0]] if redirects else tokens
        first = words[0] if words else Token("text", "")
        if len(words) > 1 and (first.means("operator", "&") or first.means("word", ".")):
            output = self._command(runs(words[1:]), piped)
        elif first.kind == "word" and not first.text.isdigit() and first.text not in ("-not", "!"):
            output = self._command(runs(words), piped)
        else:
            output = self.expression(words)
        for at in redirects:
            if "&" not in tokens[at].text and tokens[at + 1 :]:
                for path in self.operand(runs(tokens[at + 1 :])[0]):
                    self.write(path, output, append=">>" in tokens[at].text)
        return output

    def _command(self, words: list[Statement], piped: Values | None) -> Values:
        head = words[0][0]
        body = self.functions.get(head.text.lower()) if head.kind == "word" else self.block_in(words[0])
        name = "".join(self.operand(words[0])[:1]) if body is None else ""
        invocation = Invocation(self, name, words[1:], piped)
        if body:
            self.variables["args"] = invocation.argv
            return self.block(body.inside)
        if cmdlet := CMDLETS.get(name.lower().rpartition("\\")[2]):
            self.trace.calls.append(invocation.calls()[0])
            return cmdlet(invocation) or []
        if invocation.blocks and program_name(name) in ("pwsh", "powershell"):
            return self._branch([], invocation.blocks[0].inside)
        return self.native([name, *invocation.argv], piped)

    def native(self, argv: list[str], piped: Values | None) -> Values:
        output = Stream(self.trace.budget)
        for call in self.calls([home_expanded(self.trace, arg) for arg in argv if arg != "--%"] or [UNKNOWN]):
            call.input = None if piped is None else Stream(self.trace.budget, "".join(f"{line}\n" for line in piped))
            call.output = output
            call.start()
        return [UNKNOWN] if self.only_shown else output.text().splitlines()


def _is_shown(stage: Statement, *, alone: bool) -> bool:
    """Whether the last stage of a pipeline prints what reaches it."""
    if any(token.means("operator", ">", ">>") for token in stage):
        return False
    return alone or any(token.text.lower().startswith(_PRINTING) for token in stage[:1])
