"""`unity dispatch`: start named Claude Code sessions, follow them and merge their work."""

import click

from unity_cli.commands.dispatch import following, reviewing, starting


class StartByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].startswith("-") and args[0] not in ctx.help_option_names:
            args = ["start", *args]
        return super().parse_args(ctx, args)


@click.group(cls=StartByDefault, commands=[starting.start, *following.COMMANDS, *reviewing.COMMANDS])
def dispatch() -> None:
    """Run a task in a background Claude Code session, then review and merge its work.

    \b
      unity dispatch -n fix-login --worktree -p 'Fix the login form.'
      unity dispatch wait fix-login
      unity dispatch diff fix-login
      unity dispatch merge fix-login

    With options and no command, as in the first line, this is `unity dispatch start`.
    """
