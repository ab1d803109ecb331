"""`unity notify`: where to tell the user that unattended work has ended or waits."""

import sys

import click

from unity_cli.common import echo_json, json_option, warn
from unity_workflow import notify as notifications


@click.command()
@click.argument("url", required=False)
@click.option("--off", is_flag=True, help="Forget the address.")
@json_option
def notify(url: str | None, off: bool, as_json: bool) -> None:
    """Send a test message to URL, and tell you there when YOLO or a dispatch ends or waits.

    URL is an Apprise address, such as ntfy://TOPIC. With -, it is read from standard input. Without it, this shows
    whether notifications are on.
    """
    if off and url is not None:
        raise click.UsageError("Give either a URL or --off.")
    if off:
        notifications.turn_off()
    elif url is not None:
        notifications.turn_on(sys.stdin.buffer.read().decode("utf-8-sig", "replace") if url == "-" else url)
    failure = notifications.last_failure()
    if as_json:
        echo_json({"on": notifications.is_on(), "service": notifications.service() or None, "failure": failure or None})
    elif notifications.is_on():
        sent = "A test message was sent. " if url else ""
        click.echo(f"{sent}Notifications are on, through {notifications.service()}://")
        warn([failure] if failure else [])
    else:
        click.echo("Notifications are off. Turn them on with:  unity notify URL")
