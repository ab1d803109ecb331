"""The Windows command prompt: its lines, its variables and its built-in commands."""

import re

from unity_shell import paths, windows
from unity_shell.globbing import expand_windows
from unity_shell.limits import MAX_FOLDERS
from unity_shell.marks import SOME, UNKNOWN
from unity_shell.process import Process

_TOKEN = r'&&|\|\||\d?>>?(?:&\d)?|[&|()<\n]|(?>(?:"[^"\n]*+"?|\^.|[^\s&|()<>"^])+)'
_SEPARATORS = ("&&", "||", "&", "|", "(", ")", "\n")


def run_script(call: Process, script: str, args: list[str]) -> None:
    call.trace.disk.windows_names = True
    prompt = Prompt(call)
    first, closed, _ = script[1:].partition('"')
    names_program = first.lower().endswith((".exe", ".bat", ".cmd", ".com")) and " /" not in first
    if script.startswith('"') and closed and not names_program:
        before, _, after = script[1:].rpartition('"')  # cmd drops the first quote and the last.
        script = before + after
    for line in script.splitlines():
        if not line.strip().lstrip("@").lower().startswith(("rem ", "::")):
            prompt.follow(line)


class Prompt:
    def __init__(self, call: Process) -> None:
        self.call = call
        self.folders = [call.cwd]  # After a `cd` that may fail, there are two.
        self.variables = windows.environment(call)
        self.loop_name, self.loop_items = "", [""]

    def expanded(self, line: str) -> str:
        known = self.variables | {"CD": self.folders[0] or UNKNOWN, "RANDOM": SOME, "DATE": SOME}
        text = re.sub(r"[%!]([A-Za-z_][\w()]*)[%!]", lambda found: known.get(found[1].upper(), UNKNOWN), line)
        self.call.trace.budget.spend_text(len(text))
        return text.replace("%~dp0", "./")

    def follow(self, line: str) -> None:
        tokens = iter([*re.findall(_TOKEN, line), "\n"])
        words: list[str] = []
        self.loop_name, self.loop_items = "", [""]
        for token in tokens:
            if token == "(" and words[-1:] and words[-1].lower() == "in":
                self.start_loop(words, list(iter(lambda: next(tokens, ")"), ")")))
                words = []
            elif token in _SEPARATORS:
                for item in self.loop_items:
                    self.command([self.expanded(word).replace(self.loop_name or "\0", item) for word in words], token)
                words = []
            elif token == "<" or token.endswith(">"):
                target = self.expanded(next(tokens, "")).strip('"')
                if token != "<" and target.lower() != "nul":
                    self.call.child(["cmd"], self.folders[0]).write(
                        target, kind="append" if ">>" in token else "overwrite"
                    )
            elif ">&" not in token:
                words.append(re.sub(r"\^(.)", r"\1", token) if '"' not in token else token)

    def start_loop(self, words: list[str], patterns: list[str]) -> None:
        switches = [word.lower() for word in words]
        start = words[switches.index("/r") + 1].strip('"') if "/r" in switches[:-1] else "."
        items = [self.expanded(item).strip('"') for pattern in patterns for item in pattern.split(",") if item]
        if "/f" in switches:
            items = [UNKNOWN]
        elif "/r" in switches:
            items = [f"{'.' if start.startswith(('%', '/')) and len(start) <= 3 else self.expanded(start)}/{SOME}"]
        self.loop_name, self.loop_items = words[-2], items

    def command(self, quoted: list[str], separator: str) -> None:
        self.call.trace.budget.spend()
        words = _without_prefixes([word.replace('"', "") for word in quoted])
        if not words:
            return
        name, *glued = (
            re.split(r"(?=/)|(?<=^cd)(?=[.\\])", words[0].lower()) if "\\" not in words[0][3:] else [words[0]]
        )
        args = glued + words[1:]
        is_switch = re.compile(r"(/[A-Za-z](:?-?[A-Za-z])?)+").fullmatch
        switches = "".join(arg.lower() for arg in args if is_switch(arg))
        operands = [arg for arg in args if not is_switch(arg)]
        if name == "set":
            variable, _, value = " ".join(operands).partition("=")
            self.variables[variable.upper()] = UNKNOWN if switches else value.strip()
        elif name in ("cd", "chdir", "pushd") and operands:
            reached = [self.call.child([name], folder).folder(" ".join(operands)) for folder in self.folders]
            certain = separator == "&&" or all(path and self.call.trace.disk.is_folder(path) for path in reached)
            self.folders = list(dict.fromkeys(reached if certain else reached + self.folders))[:MAX_FOLDERS]
        elif name not in ("echo", "rem", "dir", "type", "title"):
            for folder in self.folders:
                _carry_out(self.call.child([name or words[0], *args], folder), switches, operands)


def _without_prefixes(words: list[str]) -> list[str]:
    """Drop `@`, `if ...`, `else`, `do`, `call` and `start`, which lead to a command."""
    while words:
        first = words[0].lower().lstrip("@")
        if first == "if":
            words = words[1:]
            while words and words[0].lower() in ("not", "/i"):
                words = words[1:]
            if words and "==" in words[0]:
                words = words[1:]
            else:
                words = words[3:] if words[1:2] in (["=="], ["equ"], ["neq"]) else words[2:]
        elif first in ("", "else", "do", "call", "start", "/b", "/wait", "/min"):
            words = words[1:]
        else:
            return [words[0].lstrip("@"), *words[1:]]
    return words


def _carry_out(call: Process, switches: str, operands: list[str]) -> None:
    if call.name in ("rd", "rmdir", "del", "erase"):
        for operand in operands:
            folder, slash, name = operand.replace("\\", "/").rpartition("/")
            if "/s" in switches and name.strip("*.") and ("*" in name or "?" in name):
                call.delete(folder + slash + SOME)
            for path in expand_windows(call.trace, operand, call.cwd):
                call.delete(path, recursive="/s" in switches)
    elif call.name in ("md", "mkdir", "move", "copy"):
        call.run([{"move": "mv", "copy": "cp"}.get(call.name, "mkdir"), *operands])
    elif call.name in ("ren", "rename") and len(operands) == 2:
        call.run(["mv", operands[0], paths.join(paths.parent(call.resolve(operands[0], follow=False)), operands[1])])
    else:
        call.start()
