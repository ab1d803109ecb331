"""A program with no model may still be a wrapper: its arguments then end in a command."""

from unity_shell.arguments import Arguments
from unity_shell.call import program_name
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process

MAX_LEADING_WORDS = 12
_COMMAND_OPTIONS = ("-c", "-x", "--command", "--cmd", "--exec", "--run")
_RUNNING = ("run", "exec", "execute", "x", "proxy", "with", "wrap")
# Names that are no tool's subcommand.
_PROGRAMS = (
    "git gh glab unity bash sh zsh pwsh powershell npm npx pnpm yarn bun bunx uv uvx poetry bundle make just python"
    " python3 node php ruby xargs rsync rclone ssh rimraf shred dd docker docker-compose podman kubectl helm terraform"
    " tofu terragrunt pulumi cdk aws gcloud gsutil az psql mysql mariadb sqlite3 mongosh redis-cli dropdb prisma rails"
    " rake alembic supabase wrangler vercel flyctl heroku curl pkill killall pytest"
    " artisan manage.py wipefs"
)
# These take a command as a topic, or have subcommands that are named like programs.
_NO_WRAPPERS = (
    "help info tldr cheat whatis apropos whereis history say cowsay figlet logger notify-send claude codex gemini llm"
    " ollama aider cargo dotnet java hg svn dvc dolt yadm brew apt apt-get apt-cache dnf yum apk pacman choco winget"
    " scoop snap gem systemctl service journalctl pytest jest vitest code vim nano open"
)
_ABOUT_A_PROGRAM = "install add remove uninstall help explain check search info show log"


def wrapped_command(call: Process) -> None:
    if call.name in _NO_WRAPPERS.split():
        return
    plain_words = 0  # Those that are neither an option nor its value.
    for at, word in enumerate(call.args[:MAX_LEADING_WORDS]):
        before = call.args[at - 1] if at else ""
        if word in _ABOUT_A_PROGRAM.split():
            return
        option, equals, value = word.partition("=")
        if before in _COMMAND_OPTIONS:
            run_if_command(call, word)
        elif equals and option in _COMMAND_OPTIONS:
            run_if_command(call, value)
        if word.startswith("-") or equals or word.isdecimal() or word in _RUNNING:
            continue
        if _is_announced(call.args, at) or _starts_command(call, call.args[at:], plain_words, before == "--"):
            call.may_change_anything()
            call.run(call.args[at:])
            call.output.add(UNKNOWN)
            return
        if not before.startswith("-"):
            plain_words += 1


def _is_announced(args: list[str], at: int) -> bool:
    """Whether any program may stand here, as in `TOOL run PROGRAM` and `TOOL exec NAME -- PROGRAM`."""
    if not at:
        return args[0] == "sudo"
    if args[at - 1] == "--":
        return any(word in _RUNNING for word in args[:at])
    return args[at - 1] in _RUNNING and "--" not in args[at:]


def run_if_command(call: Process, line: str) -> None:
    """For text that may as well be prose."""
    words = line.split()
    if len(words) > 1 and (words[0] == "cd" or _starts_command(call, words, 0, True)):
        call.may_change_anything()
        call.run_aside(line)


def _starts_command(call: Process, words: list[str], plain_words: int, after_dashes: bool) -> bool:
    name, args = program_name(words[0]), words[1:]
    if not args or (plain_words > 1 and not after_dashes):
        return False
    if name in ("rm", "chmod", "chown"):
        arguments, disk = Arguments(args), call.trace.disk
        names_file = not plain_words and any(disk.is_file(call.resolve(path)) for path in arguments.operands)
        return arguments.has("-r", "-R", "--recursive") or (name == "rm" and names_file)
    if name == "find":
        return "-delete" in args or "-exec" in args
    return name in _PROGRAMS.split() or name.startswith("mkfs") or (name in ("sudo", "env") and after_dashes)
