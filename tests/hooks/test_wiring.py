import importlib
import json

from tests.support.sandbox import CHECKOUT
from unity_hooks.wiring import HOOKS, ONLY_IF, client_settings

RELEASED = (
    "session-start prompt command guard before-edit after-tool snapshot stop stop-early yolo-wake session-end"
    " statusline"
)


def test_the_template_is_wired_as_the_table_says():
    _, _, written = (CHECKOUT / "template/.claude/settings.local.json.jinja").read_text().partition("\n")
    assert json.loads(written) == client_settings(), "run scripts/wiring"


def test_each_step_exists():
    steps = {step for hook in HOOKS.values() for step in hook.steps}
    assert all(callable(importlib.import_module(f"unity_hooks.{step}").run) for step in steps)
    assert ONLY_IF.keys() <= steps


def test_no_released_name_has_gone():
    assert set(RELEASED.split()) <= HOOKS.keys()
