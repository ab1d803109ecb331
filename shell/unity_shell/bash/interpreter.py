"""Following a Bash script through every way that it may go."""

from __future__ import annotations

from unity_shell import models
from unity_shell.bash import syntax
from unity_shell.bash.expansion import Expansion
from unity_shell.bash.parser import Parser
from unity_shell.bash.state import EITHER, FAILED, LIKELY, State, Values, branch, is_decided, settle
from unity_shell.call import program_name
from unity_shell.limits import Unreadable
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process
from unity_shell.stream import Stream

MAX_RECURSION = 2
DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
# Builtins that change the shell, and their functions in `builtins`.
BUILTINS = {
    **dict.fromkeys(("cd", "pushd", "popd"), "change_folder"),
    **dict.fromkeys(("exit", "return", "break", "continue"), "leave"),
    **dict.fromkeys(("true", "false", ":"), "constant"),
    **dict.fromkeys(("test", "["), "test"),
    **dict.fromkeys(("set", "shopt"), "set_options"),
    **dict.fromkeys(("source", "."), "source"),
    **dict.fromkeys(("mapfile", "readarray"), "mapfile"),
    **{name: name for name in ("read", "shift", "unset", "trap", "alias", "printf", "getopts")},
    "eval": "evaluate",
}


def run_script(call: Process, script: str, args: list[str]) -> None:
    Shell(call).follow(script, args, {})


class Shell:
    parser = Parser
    expansion_type = Expansion
    default_options: frozenset[str] = frozenset()

    def __init__(self, process: Process) -> None:
        self.process = process
        self.trace = process.trace
        self.functions = dict(self.trace.exported_functions)
        self.running: list[str] = []  # The functions and sourced files being followed, outermost first.
        self.locals: list[str] = []  # Of the innermost of them.
        self.looping = False
        self.conditional = process.conditional  # Behind a test whose outcome is not known.
        self.stdin: Stream | None = None
        self.output = process.output

    def follow(self, script: str, args: list[str], variables: dict[str, Values]) -> None:
        call = self.process
        given = {"0": tuple(args[:1]), "BASH_SOURCE": tuple(args[:1]), "@": tuple(args[1:]), "OLDPWD": (UNKNOWN,)}
        state = State(call.cwd, call.env, variables | given).assign("PWD", (call.cwd or UNKNOWN,))
        body = self.parser(script, self.trace.budget).script()
        ends = self.subshell(body, state.but(options=self.default_options), call.input, call.output)
        statuses = [end.status for end in ends if not end.improbable]
        call.fails = bool(statuses) and max(statuses) < EITHER

    def expansion(self, state: State) -> Expansion:
        return self.expansion_type(self, state, self.stdin)

    def subshell(self, body: syntax.Node, state: State, stdin: Stream | None, output: Stream) -> list[State]:
        outer_functions = self.functions
        ends = self.redirected(body, [state.but(traps=()) if state.traps else state], stdin, output)
        trapped = [end for end in ends if end.traps]
        # After an early exit, the variables that a trap names may not be set yet.
        for end in [end for end in trapped if not end.leaving] or trapped:
            for trap in end.traps:
                with self.trace.budget.nesting:
                    self.subshell(self.parse(trap), end.but(leaving=""), stdin, output)
        self.functions = outer_functions
        return ends

    def for_library(self, source: Process) -> Shell:
        """A shell for a sourced file, so that this one stays sound if the file cannot be followed to its end."""
        library = type(self)(source)
        library.functions, library.running = self.functions, list(self.running)
        return library

    def define(self, name: str, body: syntax.Node) -> None:
        self.trace.budget.spend(len(self.functions) // 64)
        self.functions = self.functions | {name: body}  # A new table, so that a subshell's functions end with it.

    def parse(self, script: str) -> syntax.Node:
        self.trace.budget.spend_text(len(script))
        return self.parser(script, self.trace.budget).script()

    def redirected(self, body: syntax.Node, states: list[State], stdin: Stream | None, output: Stream) -> list[State]:
        outer = self.stdin, self.output
        self.stdin, self.output = stdin, output
        states = self.run(body, states)
        self.stdin, self.output = outer
        return states

    def alternative(self, body: syntax.Node, states: list[State], printed_before: int, *, certain: bool) -> list[State]:
        """Follow one choice of several. If an earlier one has printed something, that stands as the output."""
        printed = len(self.output.pieces) > printed_before
        # A script on the disk has many branches that are not for today, and is taken at its word.
        passing = [state for state in states if state.unexpected and self.process.script]
        entering = [state for state in states if state not in passing]
        outer, self.conditional = self.conditional, self.conditional or not certain
        ends = self.redirected(body, entering, self.stdin, self.aside() if printed else self.output)
        self.conditional = outer
        return ends + passing

    def aside(self) -> Stream:
        """For output that may be shown, but that is not taken as the script's own."""
        stream = Stream(self.trace.budget)
        stream.passed_to = self.output
        return stream

    def round(self, body: syntax.Node, states: list[State]) -> list[State]:
        outer, self.looping = self.looping, True
        ends = self.run(body, [state.but(chosen=False) for state in states])
        self.looping = outer
        return ends

    def run(self, node: syntax.Node, states: list[State]) -> list[State]:
        ends = []
        for state in states:
            self.trace.budget.spend()
            ends += [state] if state.leaving else self._step(node, state)
        return settle(ends)

    def _step(self, node: syntax.Node, state: State) -> list[State]:
        if isinstance(node, syntax.Simple):
            return self._simple(node, state)
        if isinstance(node, syntax.Block):
            return self._block(node, state)
        if isinstance(node, syntax.Chain):
            return self._chain(node, state)
        if isinstance(node, syntax.Pipeline):
            return self._pipeline(node, state)
        if isinstance(node, syntax.Subshell):
            self.subshell(node.body, state, self.stdin, self.output)
            return [state.but(status=EITHER)]
        if isinstance(node, syntax.Redirected):
            call = self._call([":"], state)
            self._redirect(call, node.redirects, self.expansion(state))
            return self.redirected(node.body, [state], call.input, call.output)
        if isinstance(node, syntax.Function):
            self.define(node.name, node.body)
            return [state]
        from unity_shell.bash.control import follow_control

        return follow_control(self, node, state)

    def _block(self, block: syntax.Block, state: State) -> list[State]:
        states = [state]
        for statement in block.statements:
            states = self.run(statement, states)
            if self.process.script and any(
                end.leaving and end.status >= EITHER and not end.improbable for end in states
            ):
                # It is done. Had it failed for want of a variable, the user's shell might yet have that.
                states = [end for end in states if not end.improbable]
            # The client runs its command inside an `&&` list, where Bash ignores `set -e`.
            if isinstance(statement, syntax.Simple) and len(block.statements) > 1 and self.process.parent:
                states = [
                    end.but(leaving="exit") if end.status == FAILED and "errexit" in end.options else end
                    for end in states
                ]
        return states

    def _chain(self, chain: syntax.Chain, state: State) -> list[State]:
        printed_before = len(self.output.pieces)
        states = self.run(chain.first, [state])
        tests = _is_test(chain.first)
        for link in chain.rest:
            needs_success = link.operator == "&&"
            skipped = [state for state in states if state.leaving] + branch(states, not needs_success)
            taken = branch(states, needs_success)
            certain = is_decided(states) or (needs_success and not tests)
            printed = len(self.output.pieces) if needs_success else printed_before
            ends = self.alternative(link.command, taken, printed, certain=certain)
            states = settle(ends + skipped)
        return states

    def _pipeline(self, pipeline: syntax.Pipeline, state: State) -> list[State]:
        if len(pipeline.stages) == 1:
            ends = self.run(pipeline.stages[0], [state])
            return [end.but(status=-end.status) for end in ends] if pipeline.negated else ends
        names = [
            syntax.plain(stage.words[0])
            for stage in pipeline.stages
            if isinstance(stage, syntax.Simple) and stage.words
        ]
        if self.running and names.count(self.running[-1]) > 1:
            raise Unreadable("a function pipes itself into itself, which may never end")
        stdin = self.stdin
        for stage in pipeline.stages[:-1]:
            output = Stream(self.trace.budget)
            self.subshell(stage, state, stdin, output)
            stdin = output
        return [end.but(status=EITHER) for end in self.last_stage(pipeline.stages[-1], state, stdin)]

    def last_stage(self, stage: syntax.Node, state: State, stdin: Stream | None) -> list[State]:
        self.subshell(stage, state, stdin, self.output)
        return [state]

    def _call(self, argv: list[str], state: State) -> Process:
        call = Process(self.trace, argv, state.cwd, state.env, self.stdin, self.output)
        call.parent, call.selective = self.process, self.looping and state.chosen
        call.script, call.line = self.process.script, self.process.line
        call.conditional = self.conditional or state.improbable
        return call

    def _simple(self, command: syntax.Simple, state: State) -> list[State]:
        expansion = self.expansion(state)
        if command.words and syntax.plain(command.words[0]) in DECLARATIONS:
            from unity_shell.bash.assignments import declare

            return [declare(command.words, expansion).but(status=LIKELY)]
        argv = self._arguments(command.words, expansion)
        before = expansion.state
        if command.assignments:
            from unity_shell.bash.assignments import assign

            for word in command.assignments:
                assign(word, expansion, export=bool(argv))
        call = self._call(argv or [":"], expansion.state)
        call.unset = expansion.unset
        self._redirect(call, command.redirects, expansion)
        if not argv:
            if call.input is not self.stdin:
                call.output.add(call.read_input)  # $(< file)
            return [expansion.state.but(status=EITHER)]
        if argv[0] in ("echo", "printf"):
            for stream in expansion.substituted:
                stream.passed_to = call.output
        if argv[0] in self.functions:
            return self._function(call, expansion.state)
        if argv[0] in BUILTINS:
            from unity_shell.bash import builtins

            scoped = expansion.state if argv[0] in ("eval", "source", ".") else before
            ends: list[State] = getattr(builtins, BUILTINS[argv[0]])(self, call, scoped)
            return ends
        call.start()
        if call.name == "exec" and call.args and call.script:
            return [before.but(leaving="exit", status=EITHER)]
        return [before.but(status=LIKELY if call.name in ("echo", "mkdir") else EITHER)]

    def _arguments(self, words: list[syntax.Word], expansion: Expansion) -> list[str]:
        if len(words) > 1 and syntax.plain(words[0]) in ("builtin", "command") and syntax.plain(words[1]) in BUILTINS:
            words = words[1:]
        argv: list[str] = []
        matters = True
        for word in words:
            named = bool(argv)
            argv += expansion.fields(word, match_files=matters)
            if argv and not named:
                # Most programs cannot do harm, and their patterns are not worth a walk over the disk.
                matters = self._uses_arguments(argv[0])
            elif argv and not matters:
                matters = argv[-1] in ("rm", "git")  # Behind a wrapper that has no model.
        return argv

    def _uses_arguments(self, word: str) -> bool:
        is_ours = word in self.functions or word in BUILTINS
        return is_ours or "/" in word or models.is_modelled(program_name(word))

    def _redirect(self, call: Process, redirects: list[syntax.Redirect], expansion: Expansion) -> None:
        if redirects:
            from unity_shell.bash.redirects import redirect

            for redirection in redirects:
                redirect(call, redirection, expansion)

    def _function(self, call: Process, state: State) -> list[State]:
        if self.running.count(call.executable) >= MAX_RECURSION:
            return [state.but(status=EITHER)]
        self.running.append(call.executable)
        outer_locals, self.locals = self.locals, ["@"]
        with self.trace.budget.nesting:
            entered = state.assign("@", tuple(call.args))
            ends = self.redirected(self.functions[call.executable], [entered], call.input, call.output)
        for name in dict.fromkeys(self.locals):
            ends = [end.assign(name, state.get(name)) for end in ends]
        self.locals = outer_locals
        self.running.pop()
        return [end if end.leaving == "exit" else end.but(leaving="") for end in ends]


def _is_test(node: syntax.Node) -> bool:
    name = syntax.plain(node.words[0]) if isinstance(node, syntax.Simple) and node.words else ""
    return isinstance(node, syntax.Test) or name in ("[", "test", "command", "which", "type", "grep")
