"""The plain cases of JavaScript, and of Ruby, Perl and PHP, read as a flat run of tokens."""

import re
from itertools import accumulate

from unity_shell.marks import SOME, UNKNOWN
from unity_shell.process import Process
from unity_shell.programs.printing import unescape
from unity_shell.programs.values import (
    Values,
    appended,
    combined,
    contents,
    home_expanded,
    joined,
    matching,
    replaced,
    written,
)

_STRING = "|".join(rf"{quote}(?>(?:[^{quote}\\]++|\\.)*){quote}?" for quote in "\"'`")
_TOKEN = "{comment}|" + _STRING + r"|[\w$]++|=>|[=!]==?|\S|\n"
_TREES = {"rm_rf", "rm_r", "remove_dir", "remove_entry", "remove_entry_secure", "rmtree", "remove_tree", "rimraf"}
_TREES |= {"rimrafSync", "removeSync", "emptyDir", "emptyDirSync"}
# Names too common to mean a delete unless their library is named too.
_LIBRARY_NAMES = {"rimraf": "sync", "fs-extra": "remove", "Deno.remove": "remove"}
_FILES = {"rm", "rmSync", "rmdir", "rmdirSync", "unlink", "unlinkSync", "rm_f"}
_WRITES = {"writeFile", "writeFileSync", "appendFile", "appendFileSync", "file_put_contents", "writeTextFileSync"}
_LINES = {"exec", "execSync", "system", "shell_exec", "passthru", "execaCommand", "execaCommandSync"}
_PROGRAMS = {"spawn", "spawnSync", "execFile", "execFileSync", "execa", "execaSync"}
_WITH_EFFECTS = {*_FILES, *_WRITES, *_LINES, *_PROGRAMS, "chdir"}
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")


def run_script(call: Process, script: str, args: list[str]) -> None:
    Script(call, script, args).follow()


class Script:
    def __init__(self, call: Process, script: str, args: list[str]) -> None:
        self.call = call
        self.args = args
        self.javascript = call.name not in ("ruby", "perl", "php")
        self.runs_programs = not self.javascript or "child_process" in script or "execa" in script
        self.tree_deleters = _TREES | {name for library, name in _LIBRARY_NAMES.items() if library in script}
        self.tokens = self.split(script)
        self.positions: dict[str, list[int]] = {}
        for at, token in enumerate(self.tokens):
            self.positions.setdefault(token, []).append(at)
        self.lines = list(accumulate((token.count("\n") for token in self.tokens), initial=1))
        from_file = len(args) > 1 and (call.program or call.resolve(args[1]) in call.trace.disk.files)
        self.variables: dict[str, Values] = {"__dirname": [f"{args[1]}/.." if from_file else "."]}
        self.renamed: dict[str, str] = {}
        self.filtered = False

    def split(self, script: str) -> list[str]:
        comment = r"//[^\n]*+|/\*.*?(?:\*/|\Z)" if self.javascript else r"#[^\n]*+"
        tokens = re.findall(_TOKEN.replace("{comment}", comment), script, re.DOTALL)
        return [token for token in tokens if not token.startswith(("//", "/*", "#"))]

    def follow(self) -> None:
        tokens, last_list = self.tokens, [UNKNOWN]
        for at, token in enumerate(tokens):
            before, after = tokens[at - 1] if at else "", "".join(tokens[at + 1 : at + 2])
            if parameter := self.first_parameter(at):
                uses = [use for use in self.positions[token] if use != at and tokens[use + 1 : use + 2] == ["("]]
                self.variables[parameter] = [
                    value for use in uses for value in self.value(self.operands(use + 2)[0])
                ] or [UNKNOWN]
            elif after in ("=", "of") and before != ".":
                self.variables[token] = self.value(self.operands(at + 2, single=True)[0])
            elif tokens[at + 1 : at + 3] == ["+", "="] and token in self.variables:
                more = self.value(self.operands(at + 3, single=True)[0])
                self.variables[token] = combined([self.variables[token], more])
            elif before in (":", "as") and tokens[at - 2] in self.tree_deleters | _FILES:
                self.renamed[token] = tokens[at - 2]  # As in `const {rmSync: wipe} = require("fs")`.
            elif token == "[" or token.startswith("readdir"):
                last_list = self.value(tokens[at : self.end_of(tokens, at if token == "[" else at + 1)])
            elif token in ("forEach", "map", "each"):
                words = (word for word in tokens[at + 1 : at + 6] if word not in ("function", "async", "do"))
                name = next(filter(str.isidentifier, words), "")
                self.variables[name] = self.variables.get("".join(tokens[at - 2 : at - 1]), last_list)
            elif token in ("if", "filter", "unless"):
                self.filtered = True
            elif token.startswith("`") and not self.javascript:
                self.call.at_line(self.lines[at], conditional=self.filtered).run(["sh", "-c", self.text(token)[0]])
            elif after == "(" and before not in ("function", "def", "sub"):
                self.effects(self.renamed.get(token, token), at + 2)
            elif not self.javascript and after.startswith(("'", '"', "$", "Dir", "File")):
                self.effects(token, at + 1)  # A call without brackets.

    def first_parameter(self, at: int) -> str:
        """If a function of this name is defined here, its first parameter."""
        head = [token for token in self.tokens[at + 1 : at + 7] if token not in ("=", "async", "(", ")")]
        declared = self.tokens[at - 1 : at] == ["function"] or (
            self.tokens[at + 1 : at + 2] == ["="] and head[1:2] == ["=>"]
        )
        return head[0] if declared and head and head[0].isidentifier() and self.tokens[at].isidentifier() else ""

    def effects(self, name: str, start: int) -> None:
        if name not in self.tree_deleters and name not in _WITH_EFFECTS:
            return
        call = self.call = self.call.at_line(self.lines[start - 1], conditional=self.filtered)
        if name in self.tree_deleters or name in _FILES:
            first, *options = self.operands(start)
            recursive = name in self.tree_deleters or any("recursive" in option for option in options)
            for path in self.value(first) if first else []:
                for match in matching(call, path, filtered=self.filtered):
                    call.delete(match, recursive=recursive)
        elif name in _WRITES:
            first, second = [*self.operands(start), []][:2]
            appends = name.startswith("append") or "FILE_APPEND" in self.tokens
            for path in self.value(first):
                call.write(path, written(call, self.value(second)), "append" if appends else "overwrite")
        elif name == "chdir":
            call.cwd = call.folder(self.value(self.operands(start)[0])[0])
        elif self.runs_programs and (name in _LINES or name in _PROGRAMS):
            operands = [operand for operand in self.operands(start) if operand[:1] not in (["{"], ["("], ["function"])]
            words = [word for operand in operands if "=>" not in operand for word in self.value(operand)]
            call.run(["sh", "-c", words[0]] if len(words) == 1 else words)

    def end_of(self, tokens: list[str], opener: int) -> int:
        """The position after the bracket that closes the one at `opener`."""
        depth = 0
        for at in range(opener, len(tokens)):
            if tokens[at] in _OPENERS:
                depth += 1
            elif tokens[at] in _CLOSERS:
                depth -= 1
            if depth <= 0:
                self.call.trace.budget.spend((at - opener) // 16)
                return at + 1
        self.call.trace.budget.spend((len(tokens) - opener) // 16)
        return len(tokens)

    def operands(self, start: int, tokens: list[str] | None = None, *, single: bool = False) -> list[list[str]]:
        """The tokens of each argument, up to the end of the call or the statement."""
        tokens = self.tokens if tokens is None else tokens
        operands: list[list[str]] = [[]]
        at = start
        while at < len(tokens) and (token := tokens[at]) not in (*_CLOSERS, ";", "or"):
            self.call.trace.budget.spend()
            end = self.end_of(tokens, at) if token in _OPENERS else at + 1
            if (token == "," and single) or (token == "\n" and operands[-1] and tokens[at + 1 : at + 2] != ["."]):
                break
            if token == ",":
                operands.append([])
            elif token != "\n":
                operands[-1] += tokens[at:end]
            at = end
        return operands

    def value(self, tokens: list[str]) -> Values:
        parts: list[list[str]] = [[]]
        at = 0
        while at < len(tokens):
            end = self.end_of(tokens, at) if tokens[at] in _OPENERS else at + 1
            if tokens[at] == "+" or (tokens[at] == "." and self.call.name in ("perl", "php")):
                parts.append([])
            else:
                parts[-1] += tokens[at:end]
            at = end
        with self.call.trace.budget.nesting:
            return self.term(parts[0]) if len(parts) == 1 else combined([self.term(part) for part in parts])

    def term(self, tokens: list[str]) -> Values:
        if len(tokens) == 1:
            return self.text(tokens[0]) if tokens[0][0] in "'\"`" else self.variables.get(tokens[0], [UNKNOWN])
        if tokens[:1] in (["["], ["("]):
            members = filter(None, self.operands(1, tokens))
            return [value for member in members for value in self.value(member)] or [UNKNOWN]
        if {"env", "ENV", "$ENV", "getenv"}.intersection(tokens[:3]):
            name = next((token.strip("'\"") for token in reversed(tokens) if token not in _CLOSERS), "")
            return [self.call.env.get(name, UNKNOWN)]
        if tokens[:4] == ["process", ".", "argv", "["] and tokens[4:5] in (["1"], ["2"], ["3"]):
            return self.args[int(tokens[4]) :][:1] or [UNKNOWN]
        # The last call of a chain such as require("os").homedir() gives the value.
        name, given, owner, at = "".join(tokens[-1:]), list[Values](), list[str](), 0
        while at < len(tokens):
            end = self.end_of(tokens, at) if tokens[at] == "(" else at + 1
            if tokens[at] == "(" and end == len(tokens):
                name, given = tokens[at - 1], [self.value(part) for part in self.operands(at + 1, tokens) if part]
                owner = tokens[: at - 2] if tokens[at - 2 : at - 1] == ["."] else []
            at = end
        if owner and name == "toString":
            return self.value(owner)
        if owner and name in ("replace", "replaceAll") and len(given) == 2:
            old = [UNKNOWN] if "$" in "".join(given[1]) else given[0]  # As in `$&`.
            return replaced(self.value(owner), old, given[1], 1 if name == "replace" else -1)
        if name == "join" and "split" in owner and len(given) == 1:
            return replaced([UNKNOWN], [UNKNOWN], given[0])
        return self.result(name, given)

    def result(self, name: str, given: list[Values]) -> Values:
        trace = self.call.trace
        if given and name in ("join", "resolve"):
            return appended(given) if name == "join" else joined(given)
        if given and name in ("readFileSync", "readFile", "readTextFileSync", "file_get_contents"):
            return contents(self.call, given[0])
        if given and name in ("expand_path", "glob"):
            return [home_expanded(trace, path) for path in given[0]]
        if given and name in ("dirname", "mkdtempSync"):
            return [path + ("/.." if name == "dirname" else SOME) for path in given[0]]
        places = {"homedir": trace.home, "home": trace.home, "cwd": ".", "pwd": ".", "tmpdir": trace.temp}
        return [(places | {"readdirSync": "*", "readdir": "*", "now": SOME, "pid": SOME}).get(name, UNKNOWN)]

    def text(self, token: str) -> Values:
        body = token[1:-1]
        if token[0] == "'" or (token[0] == '"' and self.javascript):
            return [unescape(body)]
        pieces = re.split(r"[$#]\{([^{}]*)\}" if self.call.name != "perl" else r"(\$\w+(?:\{\w+\})?)", body)
        return combined(
            [self.value(self.split(piece)) if at % 2 else [unescape(piece)] for at, piece in enumerate(pieces)]
        )
