"""Package and version managers, which run a tool in their environment."""

from unity_shell.arguments import Arguments
from unity_shell.effects import UnityRemoval
from unity_shell.process import Process

# The subcommands that run the rest of the line, where that is not `run`. "" is for a runner that needs none.
_SUBCOMMANDS = {
    **dict.fromkeys(("npx", "pnpx", "bunx", "uvx"), ("",)),
    **dict.fromkeys(("bundle", "mise", "asdf", "direnv", "pyenv", "rbenv", "nodenv", "composer"), ("exec", "x")),
    "pip": (),
}
_VALUED = (
    "-p -c -C -n -w -e -P --package --call --prefix --dir --cwd --directory --project --with --from --python --name"
    " --workspace --extra --group --env-file --spec --environment --with-requirements --with-editable --index"
    " --index-url --registry --only-group --no-group --manifest-path --node --gemfile"
)
_FOLDER = ("-C", "--dir", "--cwd", "--directory")
_PROGRAM_OF = {"aws-cdk": "cdk", "firebase-tools": "firebase", "netlify-cli": "netlify", "dotenv-cli": "dotenv"}


def run_tool(call: Process, words: list[str], folder: str | None) -> None:
    """The first word may be a package with its version, as in `prisma@5`, `@scope/cli` or `alembic==1.13`."""
    if not words:
        return
    program, *args = words
    if program.startswith("@"):
        scope, _, name = program[1:].partition("/")
        program = scope if name.partition("@")[0] == "cli" else name
    if "/" not in program:
        program = program.partition("@")[0].partition("==")[0].partition("[")[0]
    if program.endswith(".py"):
        program, args = "python", [program, *args]
    call.run_in(folder, [_PROGRAM_OF.get(program, program), *(args[1:] if args[:1] == ["--"] else args)])


def runner(call: Process) -> None:
    call.may_change_anything()
    arguments = Arguments(call.args, _VALUED, in_order=True)
    words = arguments.operands
    if call.name == "uv" and words[:1] in (["tool"], ["pip"]):
        words = words[1:]
    subcommands = _SUBCOMMANDS.get(call.name, ("run",))
    if words[:1] in (["uninstall"], ["uninstall-all"]):
        if words[0] == "uninstall-all" or {"unity-workflow", "unity_workflow"}.intersection(words):
            call.record(UnityRemoval())
        return
    if words and words[0] in subcommands:
        inner = Arguments(words[1:], _VALUED, in_order=True)
        arguments.options += inner.options
        words = inner.operands[1:] if call.name == "direnv" else inner.operands
    elif "" not in subcommands:
        return
    if call.name == "mise" and "--" in words:
        words = words[words.index("--") + 1 :]
    if script := arguments.value("-c", "--call"):
        words = ["sh", "-c", script, *words]
    elif arguments.has("-m", "--module"):
        words = ["python", "-m", *words]
    elif words and "=" in words[0].replace("==", ""):
        words = ["env", *words]
    place = arguments.value(*_FOLDER)
    run_tool(call, words, call.folder(place) if place else call.cwd)


def go(call: Process) -> None:
    """`go run HOST/PATH@VERSION` and `go tool NAME`."""
    call.may_change_anything()
    words = Arguments(call.args[1:], "-tags -C", in_order=True).operands
    if words and (call.args[0] == "tool" or (call.args[0] == "run" and "." in words[0].partition("/")[0].strip("."))):
        call.run_unmodelled([words[0].partition("@")[0], *words[1:]])


def java(call: Process) -> None:
    """`java -jar NAME-VERSION.jar`."""
    if "-jar" in call.args[:-1]:
        jar, *args = call.args[call.args.index("-jar") + 1 :]
        call.run_unmodelled([jar.removesuffix(".jar").rstrip("0123456789.-"), *args])
