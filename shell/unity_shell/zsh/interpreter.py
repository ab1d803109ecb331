"""Following a zsh script."""

from unity_shell.bash import syntax
from unity_shell.bash.expansion import Expansion
from unity_shell.bash.interpreter import Shell
from unity_shell.bash.state import State, Values
from unity_shell.marks import SOME
from unity_shell.process import Process
from unity_shell.stream import Stream
from unity_shell.zsh.expansion import ZshExpansion
from unity_shell.zsh.parser import ZshParser

_SET_BY_ZSH: dict[str, Values] = dict.fromkeys(("status", "pipestatus", "ZSH_VERSION", "HOST", "USERNAME"), (SOME,))


def run_script(call: Process, script: str, args: list[str]) -> None:
    Zsh(call).follow(script, args, _SET_BY_ZSH)


class Zsh(Shell):
    parser = ZshParser
    expansion_type = ZshExpansion
    default_options = frozenset({"globstar"})

    def last_stage(self, stage: syntax.Node, state: State, stdin: Stream | None) -> list[State]:
        """It runs in the shell itself, so `... | read name` sets the variable."""
        return self.redirected(stage, [state], stdin, self.output)

    def _arguments(self, words: list[syntax.Word], expansion: Expansion) -> list[str]:
        argv = super()._arguments(words, expansion)
        name, args = "".join(argv[:1]), argv[1:]
        if name in ("setopt", "unsetopt"):
            options = [arg.lower().replace("_", "").replace("globdots", "dotglob") for arg in args]
            return ["shopt", "-s" if name == "setopt" else "-u", *options]
        if name == "print":
            flags = "".join(arg for arg in args if arg.startswith("-"))
            texts = [arg for arg in args if not arg.startswith("-")]
            return ["printf", "%s\\n", *(texts if "l" in flags else [" ".join(texts)])]
        if name == "echo" and "-E" not in args[:1] and any("\\" in arg for arg in args):
            return ["echo", "-e", *args]
        if name == "read":
            return [name, *("-a" if arg == "-A" else arg for arg in args)]
        return args if name == "-" else argv
