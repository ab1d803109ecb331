"""Settings that a command gives to git, some of which name programs for it to run."""

from unity_shell.arguments import Arguments
from unity_shell.process import Process

_COMMAND_KEYS = (".pager", ".sshcommand", ".editor", ".fsmonitor", ".external", ".askpass", ".textconv")
_COMMAND_VARIABLES = ("GIT_SSH_COMMAND", "GIT_PAGER", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_EXTERNAL_DIFF")


def given(call: Process, options: Arguments) -> dict[str, str]:
    """By lower-case key: what `git config` set earlier in the command, then the environment's, then this call's."""
    env, settings = call.env, dict(call.trace.git_settings)
    call.trace.budget.spend(len(settings) // 16)
    for name, key in env.items():
        if name.startswith("GIT_CONFIG_KEY_"):
            settings[key.lower()] = env.get(name.replace("KEY", "VALUE"), "")
    for pair in env.get("GIT_CONFIG_PARAMETERS", "").split("' '"):
        key, _, value = pair.partition("=")
        settings[key.strip("'").lower()] = value.strip("'")
    for option, pair in options.options:
        key, _, value = pair.partition("=")
        if option in ("-c", "--config-env"):
            settings[key.lower()] = value if option == "-c" else env.get(value, "")
    return settings


def as_environment(settings: dict[str, str]) -> dict[str, str]:
    """For the git that an alias starts."""
    env: dict[str, str] = {}
    for number, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def remember(call: Process, args: list[str]) -> None:
    """The arguments of `git config`."""
    words = Arguments(args, "-f --file --type", in_order=True).operands
    words = words[1:] if words[:1] == ["set"] else words
    if len(words) == 2 and "." in words[0]:
        call.trace.git_settings[words[0].lower()] = words[1]


def run_commands(call: Process, options: Arguments) -> None:
    lines = [value for key, value in given(call, options).items() if key.endswith(_COMMAND_KEYS)]
    env = {name: value for name, value in call.env.items() if name not in _COMMAND_VARIABLES}
    for line in lines + [call.env.get(name, "") for name in _COMMAND_VARIABLES]:
        if " " in line:
            call.run_aside(line, env)
