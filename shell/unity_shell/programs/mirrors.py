"""Programs that make one folder like another, deleting what the other lacks."""

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.effects import FolderCopy
from unity_shell.globbing import matches
from unity_shell.marks import SOME, UNKNOWN, Swept
from unity_shell.process import Process
from unity_shell.programs.remote import gateway, host, process_on, send_command
from unity_shell.programs.values import home_expanded

_RSYNC_OPTIONS = (
    "-e -f -T --rsh --filter --exclude --include --exclude-from --include-from --files-from --link-dest --backup-dir"
    " --chmod --chown --log-file --bwlimit --timeout --port --rsync-path"
)


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0] and not paths.has_drive(path)


def _mirror(call: Process, sources: list[str], target: str, excluded: list[str]) -> None:
    """Make `target` hold only what the `sources` folders hold."""
    if _is_remote(target):
        destination, _, path = target.partition(":")
        if call.name == "rsync" and not path.startswith((":", "//")):
            there = process_on(call, host(destination), call.argv)
            there.delete(Swept(paths.join(home_expanded(there.trace, path or "~"), SOME)))
        return
    disk = call.trace.disk
    call.delete(paths.join(target, SOME))
    if any(map(_is_remote, sources)):
        kept = set(disk.names(call.resolve(target))) - {".git", ".claude"}
    else:
        kept = {name for source in sources for name in disk.names(call.resolve(source))}
    for name in disk.names(call.resolve(target)):
        if name not in kept and not any(matches(name, pattern.rstrip("/*").lstrip("/") or "*") for pattern in excluded):
            call.delete(paths.join(target, name))


def rsync(call: Process) -> None:
    arguments = Arguments(call.args, _RSYNC_OPTIONS)
    if len(arguments.operands) < 2 or arguments.has("-n", "--dry-run", "--list-only"):
        return
    *sources, target = arguments.operands
    if arguments.has("--remove-source-files"):
        for source in sources:
            if not _is_remote(source):
                call.change("move", source, recursive=True).destination = call.resolve(target)
                call.trace.disk.moved_to(call.resolve(target))
    if any(name.startswith("--del") and name != "--delay-updates" for name, _ in arguments.options):
        excluded = [] if arguments.has("--delete-excluded") else arguments.values("--exclude")
        # With a final slash, a source means its contents.
        if contents := [source for source in sources if source.endswith(("/", "/.")) or source == "."]:
            _mirror(call, contents, target, excluded)
        for source in sources:
            if source not in contents and (_is_remote(source) or not call.trace.disk.is_file(call.resolve(source))):
                _mirror(call, [source], paths.join(target, paths.name_of(source.rpartition(":")[2])), excluded)
    if not _is_remote(target):
        keep = arguments.has("--ignore-existing")
        for source in sources:
            _copy_here(call, source, target, contents=source.endswith(("/", "/.")), keep=keep)


def _copy_here(call: Process, source: str, target: str, *, contents: bool, keep: bool = False) -> None:
    disk = call.trace.disk
    inside = target if contents else paths.join(target, paths.name_of(source.rpartition(":")[2]))
    if not _is_remote(source) and disk.is_file(call.resolve(source)):
        call.run(["cp", *(["-n"] if keep else []), source, target])
    elif keep:
        call.create(inside, is_folder=True)
    elif disk.is_file(call.resolve(target)) or disk.is_file(call.resolve(inside)):
        call.write(target if disk.is_file(call.resolve(target)) else inside)
    else:
        call.record(FolderCopy(UNKNOWN if _is_remote(source) else call.resolve(source), call.resolve(inside)))


def scp(call: Process) -> None:
    *sources, target = Arguments(call.args, "-c -D -F -i -J -l -o -P -S -X").operands or [""]
    if _is_remote(target):
        destination, _, path = target.partition(":")
        there = process_on(call, host(destination), call.argv)
        there.write(home_expanded(there.trace, path))
        call.output.add(UNKNOWN)
    else:
        for source in sources:
            _copy_here(call, source, target, contents=False)


def rclone(call: Process) -> None:
    arguments = Arguments(call.args, "--exclude --include --filter --config")
    action, *places = arguments.operands or [""]
    call.may_change_anything()
    if arguments.has("-n", "--dry-run") or not places:
        return
    if action == "sync":
        _mirror(call, places[:1], places[-1], arguments.values("--exclude"))
    elif action in ("purge", "delete", "deletefile") and not _is_remote(places[0]):
        call.delete(paths.join(places[0], SOME) if arguments.has("--include", "--filter") else places[0])


def aws(call: Process) -> None:
    arguments = Arguments(call.args, "--exclude --include --profile --region --endpoint-url --acl --cache-control")
    words = arguments.operands
    gateway(call)
    if words[:2] == ["ssm", "send-command"]:
        send_command(call)
    if words[:2] == ["s3", "sync"] and len(words) > 3 and arguments.has("--delete") and not arguments.has("--dryrun"):
        _mirror(call, words[2:3], words[3], arguments.values("--exclude"))


def robocopy(call: Process) -> None:
    switches = [arg.lower().replace("//", "/") for arg in call.args[2:]]
    if "/l" in switches:
        return
    call.may_change_anything()
    if "/mir" in switches or "/purge" in switches:
        _mirror(call, call.args[:1], call.args[1], [paths.name_of(arg) for arg in call.args[2:]])
    if "/move" in switches or "/mov" in switches:
        call.change("move", call.args[0], recursive=True).destination = call.resolve(call.args[1])
