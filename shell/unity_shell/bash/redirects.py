"""Giving a call the input and the output that its redirections name."""

from unity_shell.bash.expansion import Expansion
from unity_shell.bash.syntax import Redirect
from unity_shell.limits import MAX_CHARACTERS
from unity_shell.process import Process
from unity_shell.stream import Stream


def redirect(call: Process, redirection: Redirect, expansion: Expansion) -> None:
    budget, operator = call.trace.budget, redirection.operator
    is_input, is_output = redirection.descriptor in ("", "0"), redirection.descriptor in ("", "1")
    if operator.startswith("<<"):
        text = expansion.text(redirection.target) + ("\n" if operator == "<<<" else "")
        if is_input:
            call.input = Stream(budget, text)
        return
    target = "".join(expansion.fields(redirection.target)[:1])
    kind = "append" if ">>" in operator else "overwrite"
    if operator.endswith("&") and (target.isdigit() or target == "-"):
        if operator == ">&" and is_output:
            call.output = Stream(budget)
            call.output.is_shown = target == "2"
    elif operator == "<":
        if is_input:
            call.input = Stream(budget, call.trace.disk.reader(call.resolve(target), limit=MAX_CHARACTERS))
            call.pass_on_file(target, call.input, complete=True)
    elif is_output:
        call.output = Stream(budget)
        call.write(target, call.output, kind)
    else:
        call.write(target, None, kind)
