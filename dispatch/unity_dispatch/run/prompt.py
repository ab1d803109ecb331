"""The messages that a session is given, and the reply that ends a loop."""

from importlib import resources
from itertools import pairwise

import jinja2

from unity_dispatch.parts import RecordedCheck
from unity_dispatch.records import SPEC, DispatchRecord
from unity_dispatch.request import Request

PROMISE = "<promise>ALL_TASKS_COMPLETE</promise>"


def _render(name: str, **values: object) -> str:
    source = resources.files("unity_dispatch.run").joinpath(name).read_text("utf-8")
    template: jinja2.Template = jinja2.Template(source, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return template.render(**values)


def task(record: DispatchRecord, request: Request) -> str:
    """The first message of a round."""
    plain = request.spec.replace("\n", "").replace("\t", "").isprintable()
    return _render(
        "prompt.md.jinja",
        record=record,
        request=request,
        promise=PROMISE,
        needs_exact_copy=request.interactive and not plain,
        spec_file=record.path(SPEC),
    )


def failed_check(check: RecordedCheck, retries_left: int) -> str:
    return _render("failed-check.md.jinja", check=check, retries_left=retries_left)


def promises(reply: str, spec: str) -> bool:
    """Whether the reply's last line is the promise, and not because it repeats the task."""
    lines, asked = ([line.strip() for line in text.splitlines() if line.strip()] for text in (reply, spec))
    if lines[-1:] != [PROMISE]:
        return False
    if len(lines) == 1:
        return True
    before_promise = [line for line, following in pairwise(asked) if following == PROMISE]
    return not any(lines[-2].endswith(line) for line in before_promise)
