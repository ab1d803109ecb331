"""npm, pnpm, yarn and bun, and the tools that run the scripts of package.json."""

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.globbing import matches
from unity_shell.marks import SOME, quoted
from unity_shell.process import Process
from unity_shell.programs.runners import run_tool
from unity_shell.programs.workspaces import Package, members, package_in

_FOLDER = ("-C", "--dir", "--cwd", "--prefix")
_VALUED = "-C -F -c -p --dir --cwd --prefix --filter --workspace --call --package --loglevel --registry --env-file"
_RUN = ("run", "run-script", "rum", "urn")
_SHORT_FOR = {"t": "test", "tst": "test", "test": "test", "start": "start", "stop": "stop", "restart": "restart"}
_INSTALL = ("install", "i", "ci")
# Any other word after pnpm, yarn or bun names a script or an installed tool.
_OWN_COMMANDS = (
    "add install i ci remove rm un uninstall update up upgrade link ln unlink import rebuild prune fetch dedupe patch"
    " audit list ls outdated why info view init create publish unpublish pack config store cache env setup pm npm set"
    " version bin root deploy global help login logout owner tag dist-tag deprecate workspaces"
)


def _nearest(call: Process, folder: str | None) -> list[Package]:
    for above in paths.lineage(folder) if folder else []:
        if package := package_in(call, above):
            return [package]
    return []


def run_script(call: Process, package: Package, name: str, args: list[str], *, hooks: bool = True) -> None:
    for each in (f"pre{name}", name, f"post{name}") if hooks else (name,):
        if each in package.scripts and name in package.scripts:
            line = " ".join([package.scripts[each], *map(quoted, args if each == name else [])])
            env = {"npm_lifecycle_event": each, "npm_package_name": package.name, "npm_package_version": SOME}
            env |= {f"npm_package_config_{key}": value for key, value in package.texts("config").items()}
            env |= {"INIT_CWD": call.cwd or "", "PROJECT_CWD": package.folder, "npm_execpath": call.name}
            call.run_recipe(paths.join(package.folder, "package.json"), line, package.folder, env)


def manager(call: Process) -> None:
    call.may_change_anything()
    if call.name == "bun" and call.args[:1] in (["-e"], ["--eval"], ["-p"]):
        return call.run(["node", *call.args])
    valued = f"{_VALUED} -w" if call.name == "npm" else _VALUED
    # npm takes its own options anywhere before `--`; the others hand on all that follows the script's name.
    arguments = Arguments(call.args, valued, in_order=call.name != "npm")
    command, *words = arguments.operands or ["install"]
    filters = []
    if call.name == "yarn" and command == "workspace" and len(words) > 1:
        filters, (command, *words) = words[:1], words[1:]
    elif call.name == "yarn" and command == "workspaces" and "run" in words:
        filters, (command, *words) = ["*"], words[words.index("run") :]
    if command in (*_RUN, "exec", "x", "dlx") and call.name != "npm":
        inner = Arguments(words, valued, in_order=True)
        arguments.options, words = arguments.options + inner.options, inner.operands
    if arguments.has("-h", "--help", "-v", "--version"):
        return None
    place = arguments.value(*_FOLDER)
    folder = call.folder(place) if place else call.cwd
    filters += filter(None, arguments.values("-F", "--filter", "--workspace", "-w"))
    if not filters and (arguments.has("-r", "--recursive", "--workspaces") or "-ws" in call.args):
        filters = ["*"]
    packages = members(call, folder, filters) if filters else _nearest(call, folder)
    return _carry_out(
        call, arguments, command, words, packages, [each.folder for each in packages if filters] or [folder]
    )


def _carry_out(
    call: Process,
    arguments: Arguments,
    command: str,
    words: list[str],
    packages: list[Package],
    folders: list[str | None],
) -> None:
    if command in ("exec", "x", "dlx"):
        script = arguments.value("-c", "--call")
        for folder in folders:
            run_tool(call, ["sh", "-c", " ".join([script, *words])] if script else words, folder)
        return
    hooks = not arguments.has("--ignore-scripts")
    if command in _INSTALL and not words and hooks:
        for package in packages:
            for name in ("preinstall", "install", "postinstall", "prepare"):
                run_script(call, package, name, [], hooks=False)
        return
    if call.name == "npm" and command not in _RUN:
        words = [_SHORT_FOR[command], *words] if command in _SHORT_FOR else []
    elif command not in _RUN:
        is_own = command in _OWN_COMMANDS.split() or (call.name == "bun" and command in ("test", "build"))
        words = [] if is_own else [command, *words]
    if not words:
        return
    name, args = words[0], words[2:] if words[1:2] == ["--"] else words[1:]
    for package in packages:
        run_script(call, package, name, args, hooks=hooks)
    if call.name != "npm" and not any(name in package.scripts for package in packages):
        if name.endswith((".js", ".ts", ".mjs", ".cjs", ".mts", ".tsx")):
            call.run_in(folders[0], ["node", *words])
        else:
            run_tool(call, ["sh", *words] if name.endswith(".sh") else words, folders[0])


def several(call: Process) -> None:
    """npm-run-all and its short names, whose operands are patterns of script names, each with its arguments."""
    call.may_change_anything()
    for package in _nearest(call, call.cwd):
        for operand in Arguments(call.args, "--max-parallel --npm-path").operands:
            pattern, *args = operand.split() or [""]
            for name in package.scripts:
                if matches(name, pattern) and ("**" in pattern or name.count(":") == pattern.count(":")):
                    run_script(call, package, name, [arg for arg in args if arg != "--"])


def everywhere(call: Process) -> None:
    """turbo and lerna run scripts in each member of the workspace."""
    call.may_change_anything()
    arguments = Arguments(call.args, "-F --filter --scope --concurrency --cache-dir --output-logs")
    split = len(arguments.operands) if arguments.before_dashes is None else arguments.before_dashes
    names, args = arguments.operands[:split], arguments.operands[split:]
    if names[:1] == ["exec"]:
        return call.run(names[1:] + args)
    if arguments.has("--dry", "--dry-run", "--graph") or (call.name == "lerna" and names[:1] != ["run"]):
        return None
    for package in members(call, call.cwd, arguments.values("-F", "--filter", "--scope") or ["*"]):
        for name in names[1:] if names[:1] == ["run"] else names:
            run_script(call, package, name, args)
    return None


def prisma(call: Process) -> None:
    """`prisma db seed` runs the line that package.json has for it."""
    call.may_change_anything()
    if Arguments(call.args).operands[:2] == ["db", "seed"]:
        for package in _nearest(call, call.cwd):
            if seed := package.texts("prisma").get("seed"):
                call.run_recipe(paths.join(package.folder, "package.json"), seed, package.folder, {})
