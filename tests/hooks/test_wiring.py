import json

import jinja2

from tests.support.sandbox import CHECKOUT
from unity_core.system.startup import function_named
from unity_hooks.wiring import HOOKS, client_settings

RELEASED = (
    "session-start prompt command guard before-edit after-tool snapshot stop stop-early yolo-wake session-end"
    " statusline"
)


def test_the_template_is_wired_as_the_table_says():
    template = jinja2.Template((CHECKOUT / "template/.claude/settings.local.json.jinja").read_text())
    for parts in (["workflow"], []):
        written = json.loads(template.render(parts=parts))
        assert written == client_settings(with_workflow=bool(parts)), "run scripts/wiring"


def test_each_step_exists():
    steps = {step for hook in HOOKS.values() for step in hook.steps}
    assert all(callable(function_named(f"unity_hooks.steps.{step}")) for step in steps)


def test_no_released_name_has_gone():
    assert set(RELEASED.split()) <= HOOKS.keys()
