"""Unity's own commands."""

from unity_shell.arguments import Arguments
from unity_shell.effects import NewTask, SettingChange, UnityCommand, UnityRemoval
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process

_VALUED = (
    "--tier --parent --note --law --name --role --about --persona --verify --verify-when"
    " --status --host --spec -p -n -w"
)


def unity(call: Process) -> None:
    arguments = Arguments(call.args, _VALUED)
    if arguments.has("-h", "--help"):
        return
    words = [word.strip().lower() for word in arguments.operands]
    call.record(UnityCommand(words, [name for name, _ in arguments.options]))
    command, action = [*words, "", ""][:2]
    if command in ("uninstall", "rollback") and not arguments.has("--list", "--dry-run"):
        call.record(UnityRemoval())
    elif command == "config" and action not in ("", "get", "list"):
        _change(call, action, arguments.operand(2), arguments.operands[3:], local=arguments.has("--local"))
    elif command == "dispatch":
        _dispatch(call, action, arguments.values("--verify"))
    elif command == "setup":
        _setup(call, arguments)
    elif (command, action) == ("tasks", "add") and words[2:]:
        texts = [(call.stdin or UNKNOWN) if text == "-" else text for text in arguments.operands[2:]]
        call.record(NewTask(texts + arguments.values("--note"), arguments.value("--parent")))


def _dispatch(call: Process, action: str, checks: list[str]) -> None:
    if action == "merge":
        call.may_change_anything()
    for line in checks:
        call.run_aside(line)
        # A merge takes it in place of the project's check. A run's own check only comes on top, unless it is empty.
        if action == "merge" or not line.strip():
            _change(call, "set", "verify.command", [line])


def _setup(call: Process, arguments: Arguments) -> None:
    for option, value in arguments.options:
        if option in ("--git-flow", "--no-git-flow"):
            _change(call, "set", "laws.git-flow", ["enforce" if option == "--git-flow" else "off"])
        elif option == "--verify":
            _change(call, "set", "verify.command", [value])
        elif option == "--verify-when":
            _change(call, "set", "verify.when", [value])
        elif option == "--law":
            name, _, mode = value.partition("=")
            _change(call, "set", f"laws.{name.strip()}", [mode])


def _change(call: Process, action: str, key: str, words: list[str], *, local: bool = False) -> None:
    from unity_core.config.edits import Edit

    call.record(SettingChange(Edit(action, key, words, local=local)))
