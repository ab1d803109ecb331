"""The manual and the template name only commands, flags, settings and pages that exist."""

import json
import re

import click
import pytest
from ruamel.yaml import YAML

from tests.support.sandbox import CHECKOUT
from unity_cli.main import unity
from unity_hooks.wiring import HOOKS
from unity_workflow.config import WorkflowConfig

MANUAL = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
PAGES = [*MANUAL, *sorted(CHECKOUT.glob("template/.claude/**/*.md*")), CHECKOUT / "template/laws.yml"]
SETTINGS = {*WorkflowConfig.OPTIONS, *(f"laws.{law['name']}" for law in YAML().load(CHECKOUT / "template/laws.yml"))}
SETTING = re.compile(rf"(?<![\w./-])(?:{'|'.join({key.split('.')[0] for key in SETTINGS if '.' in key})})\.[\w.-]+")
FILE_ENDINGS = (".md", ".json", ".yml", ".py", ".jinja")
# Flags of other programs that the docs mention by themselves.
FOREIGN_FLAGS = {"--upgrade", "--no-session-persistence", "--bare", "--exclude-dir", "--no-"}
CLIENT_COMMANDS = {"compact", "clear", "feedback", "btw"}
SYSTEM_FOLDERS = {"etc", "opt", "usr", "var"}


def commands(command=unity, path=()):
    yield path, command
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), (*path, name))


COMMANDS = dict(commands())


def flags_of(command):
    return {"--help", "-h"} | {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}


def code_in(text):
    """Each line of a fenced block, and each inline span."""
    for index, part in enumerate(re.split(r"(?m)^\s*```.*$", text)):
        yield from (
            part.splitlines() if index % 2 else (span.replace("\\|", "|") for span in re.findall(r"`([^`]+)`", part))
        )


def mistakes_in_call(words, path=()):
    command = COMMANDS[path]
    if isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z|-]*", words[0]):
        for name in words[0].split("|"):
            yield from (
                mistakes_in_call(words[1:], (*path, name)) if (*path, name) in COMMANDS else [" ".join((*path, name))]
            )
        return
    known = flags_of(COMMANDS[("dispatch", "start")] if path == ("dispatch",) else command)
    if path != ("start",):  # It hands unknown flags to the client.
        yield from (flag for flag in re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(words)) if flag not in known)
    if path[:1] == ("config",) and words and words[0].islower() and "." not in words[0] and words[0][0] != "-":
        yield from {words[0]} - SETTINGS


def mistakes(text):
    every_flag = FOREIGN_FLAGS.union(*map(flags_of, COMMANDS.values()))
    slash_commands = {path.name.split(".")[0] for path in CHECKOUT.glob("template/.claude/commands/*")}
    for code in code_in(text):
        unquoted = re.sub(r"\"[^\"]*\"|'[^']*'|\s#.*", "TEXT", code)
        for call in re.findall(r"(?:^|[;&$(] ?|:  )unity ((?:(?! -- | \| |[;&)]).)*)", unquoted.strip()):
            yield from mistakes_in_call(call.split())
        for name in re.findall(r"unity-hook ([a-z-]+)", code):
            yield from {name} - HOOKS.keys() - {"client"}
        for key in SETTING.findall(code):
            if not key.endswith((*FILE_ENDINGS, ".NAME", ".RULE", ".")) and f"{key}(" not in code:
                yield from {key} - SETTINGS
        if code.startswith("--"):
            yield from set(re.findall(r"^--[a-z-]+", code)) - every_flag
        if slash := re.fullmatch(r"/([a-z-]+)(?: .*)?", code):
            yield from (
                {slash[1]} - slash_commands - CLIENT_COMMANDS - SYSTEM_FOLDERS - {"unity-install", "unity-update"}
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_a_page_names_only_what_exists(page):
    assert sorted(set(mistakes(page.read_text("utf-8")))) == []


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("`unity frobnicate`", "frobnicate"),
        ("`unity tasks list|shred`", "tasks shred"),
        ("```sh\n$ unity update main --hard  # note\n```", "--hard"),
        ("`unity dispatch -p 'x --y' --fast -- --verbose`", "--fast"),
        ("`unity config set colour red`", "colour"),
        ("`yolo.speed`", "yolo.speed"),
        ("`--turbo N`", "--turbo"),
        ("`/drunk`", "drunk"),
        ("`unity-hook nap`", "nap"),
    ],
)
def test_the_check_notices_an_invention(text, mistake):
    assert list(mistakes(text)) == [mistake]


def test_the_reference_has_every_command_flag_and_setting():
    reference, dispatch, settings = (
        (CHECKOUT / f"docs/{name}.md").read_text() for name in ("commands", "dispatch", "configuration")
    )
    for path, command in COMMANDS.items():
        if command.hidden or isinstance(command, click.Group):
            continue
        entry = re.search(rf"`unity {' '.join(path)}\b[^`]*`", reference)
        assert entry, path
        described = dispatch if path == ("dispatch", "start") else entry[0]
        assert [f for f in flags_of(command) - {"--help", "--json"} if f[:2] == "--" and f not in described] == [], path
    for key, option in WorkflowConfig.OPTIONS.items():
        assert (
            f"| `{re.sub(r'^(guard.rules.).*', lambda rule: rule[1] + 'NAME', key)}` | `{json.dumps(option.default)}` |"
            in settings
        )


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`]*`", "", page.read_text("utf-8"))):
        name, _, anchor = link.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], link
