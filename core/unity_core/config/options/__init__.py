"""Every setting, in one table for each part of the product."""

from unity_core.config.options import dispatch, guard, install, laws, undo, workflow
from unity_core.config.options.option import Option

OPTIONS: dict[str, Option] = {
    **install.OPTIONS,
    **laws.OPTIONS,
    **workflow.OPTIONS,
    **guard.OPTIONS,
    **undo.OPTIONS,
    **dispatch.OPTIONS,
}
