"""The wiring's name for `before_tool`."""

from unity_hooks.yolo.before_tool import run

__all__ = ["run"]
