"""Every setting of `project-config.json`, one module per part of the product."""

from unity_core.options import guard, install, workflow
from unity_core.options.option import Option

OPTIONS: dict[str, Option] = {**install.OPTIONS, **workflow.OPTIONS, **guard.OPTIONS}
