"""An actor with the workflow's settings and LAWs, who may be in YOLO mode."""

from __future__ import annotations

from functools import cached_property

from unity_safety.action import Actor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_workflow.config import WorkflowConfig


class WorkflowActor(Actor):
    @cached_property
    def config(self) -> WorkflowConfig:
        from unity_workflow.config import load_config

        return load_config(self.project)

    @property
    def unattended(self) -> bool:
        from unity_workflow import yolo

        return yolo.is_on(self.session)
