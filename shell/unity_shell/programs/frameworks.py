"""Rails and Django, where a subcommand runs a file of the project."""

from unity_shell.arguments import Arguments
from unity_shell.process import Process


def run(call: Process) -> None:
    call.may_change_anything()
    follow(call, call.name, call.args)


def follow(call: Process, name: str, args: list[str]) -> None:
    """`name` is the framework's program, which `call` is or runs."""
    words = Arguments(args, "-e --environment --settings").operands
    if name in ("rails", "rake"):
        scripts = words[1:2] if words[:1] in (["runner"], ["r"]) else []
        scripts += ["db/seeds.rb"] if "db:seed" in words else []
        _run_first(call, "ruby", scripts, [])
    elif words:
        disk = call.trace.disk
        parents = [".", "apps", "src"]
        apps = [f"{parent}/{app}" for parent in parents for app in disk.names(call.resolve(parent))]
        scripts = [f"{app}/management/commands/{words[0]}.py" for app in apps]
        _run_first(call, "python", scripts, args[args.index(words[0]) + 1 :])


def _run_first(call: Process, interpreter: str, scripts: list[str], args: list[str]) -> None:
    if script := next((each for each in scripts if call.trace.disk.is_file(call.resolve(each))), ""):
        call.run([interpreter, script, *args])
