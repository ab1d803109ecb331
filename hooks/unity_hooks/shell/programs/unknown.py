"""A program with no model may still be a wrapper: its arguments then end in a command."""

from __future__ import annotations

from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.call import program_name
from unity_hooks.shell.marks import UNKNOWN
from unity_hooks.shell.process import Process

MAX_LEADING_WORDS = 12
_RUNNING = ("run", "exec", "execute", "x", "proxy", "with", "wrap")
# Names that are no tool's subcommand.
_PROGRAMS = (
    "git gh glab unity bash sh zsh pwsh powershell npm npx pnpm yarn bun bunx uv uvx poetry bundle make just python"
    " python3 node php ruby xargs rsync rclone ssh rimraf shred dd docker docker-compose podman kubectl helm terraform"
    " tofu terragrunt pulumi cdk aws gcloud gsutil az psql mysql mariadb sqlite3 mongosh redis-cli dropdb prisma rails"
    " rake alembic supabase wrangler vercel flyctl heroku curl pkill killall pytest"
)
# These take a command as a topic, or have subcommands that are named like programs.
_NO_WRAPPERS = (
    "help info tldr cheat whatis apropos whereis history say cowsay figlet logger notify-send claude codex gemini llm"
    " ollama aider cargo dotnet java hg svn dvc dolt yadm brew apt apt-get apt-cache dnf yum apk pacman choco winget"
    " scoop snap gem systemctl service journalctl pytest jest vitest code vim nano open"
)
_ABOUT_A_PROGRAM = (
    "install",
    "add",
    "remove",
    "uninstall",
    "help",
    "explain",
    "check",
    "search",
    "info",
    "show",
    "log",
)


def wrapped_command(call: Process) -> None:
    if call.name in _NO_WRAPPERS.split():
        return
    plain_words = 0  # Those that are neither an option nor its value.
    announced = False
    for at, word in enumerate(call.args[:MAX_LEADING_WORDS]):
        before = call.args[at - 1] if at else ""
        if word in _ABOUT_A_PROGRAM:
            return
        if word.startswith("-") or "=" in word or word.isdecimal():
            continue
        named_next = announced and (before == "--" or (before in _RUNNING and "--" not in call.args[at:]))
        is_first_sudo = word == "sudo" and not at
        if (
            (named_next and word not in _RUNNING)
            or is_first_sudo
            or _starts_command(call.args[at:], plain_words, before == "--")
        ):
            call.may_change_anything()
            call.run(call.args[at:])
            call.output.add(UNKNOWN)
            return
        announced = announced or word in _RUNNING
        if word not in _RUNNING and not before.startswith("-"):
            plain_words += 1


def _starts_command(words: list[str], plain_words: int, after_dashes: bool) -> bool:
    name, args = program_name(words[0]), words[1:]
    if not args or (plain_words > 1 and not after_dashes):
        return False
    if name in ("rm", "chmod", "chown"):
        return Arguments(args).has("-r", "-R", "--recursive")
    if name == "find":
        return "-delete" in args or "-exec" in args
    return name in _PROGRAMS.split() or (name in ("sudo", "env") and after_dashes)
