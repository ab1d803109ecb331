"""The coding agents that Unity serves, and what each can do. Claude Code has much more, in `claude`."""

import os

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")
FAILED_CALL = "PostToolUseFailure"


class Client:
    """`folder` holds its user settings: the variable that moves it, where it is without, and a name below that."""

    def __init__(
        self,
        name: str,
        title: str,
        *,
        marker: str = "",
        can_ask: bool = False,
        read_tool: str = "",
        read_lines: str = "",
        folder: tuple[str, str, str] = ("", "", ""),
        hooks_file: str = "",
        settings: tuple[str, ...] = (),
        project_settings: tuple[str, ...] = (),
        events: tuple[str, ...] = EVENTS,
        event_names: tuple[str, ...] = (),
        timeout_scale: int = 1,
        guard_fields: dict[str, str] | None = None,
    ) -> None:
        self.name = name  # Of its program, and of its adapter.
        self.title = title
        self.marker = marker  # A variable that it sets for the model's commands.
        self.can_ask = can_ask  # It shows the user a hook's question, and refuses the call if nobody is there.
        self.read_tool = read_tool  # Empty if no hook sees what the model reads.
        self.read_lines = read_lines  # That tool's arguments for a range of lines.
        self._folder = folder
        self._hooks_file = hooks_file
        self._settings = settings  # These, and those in a project, can switch its hooks off or add others.
        self._project_settings = project_settings
        self.events = dict(zip(event_names or events, events, strict=True))  # Claude Code's names by its own.
        self.timeout_scale = timeout_scale  # 1000 if it counts in milliseconds.
        self.guard_fields = guard_fields or {}  # More for the hook before a tool.

    def path(self, name: str) -> str:
        variable, default, below = self._folder
        return os.path.join(os.environ.get(variable) or os.path.expanduser(default), below, name)

    @property
    def hooks_path(self) -> str:
        """Where `unity client add` writes."""
        return self.path(self._hooks_file)

    def settings_paths(self, *roots: str) -> list[str]:
        """The user's, and those in these folders of a project."""
        in_project = [os.path.join(root, *name.split("/")) for root in roots for name in self._project_settings]
        return [*map(self.path, self._settings), *in_project]


CLAUDE_CODE = Client(
    "claude",
    "Claude Code",
    marker="CLAUDECODE",
    can_ask=True,
    read_tool="Read",
    read_lines="offset={first} limit={count}",
)
# They run the hooks in Claude Code's files, and have no `unity client add`.
EDITORS = Client("editors", "Cursor or VS Code")
OTHERS = {
    client.name: client
    for client in (
        Client(
            "codex",
            "Codex",
            marker="CODEX_THREAD_ID",
            folder=("CODEX_HOME", "~/.codex", ""),
            hooks_file="hooks.json",
            settings=("hooks.json", "config.toml"),
            project_settings=(".codex/hooks.json", ".codex/config.toml"),
            guard_fields={"onFailure": "block"},
        ),
        Client(
            "copilot",
            "Copilot CLI",
            marker="COPILOT_CLI",
            can_ask=True,
            read_tool="view",
            read_lines="view_range=[{first}, {last}]",
            folder=("COPILOT_HOME", "~/.copilot", ""),
            hooks_file="hooks/unity.json",
            settings=("hooks", "settings.json", "config.json"),
            project_settings=(".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json"),
            events=(*EVENTS, FAILED_CALL, "PreCompact"),
        ),
        Client(
            "gemini",
            "Gemini CLI",
            marker="GEMINI_CLI",
            read_tool="read_file",
            read_lines="start_line={first} end_line={last}",
            folder=("GEMINI_CLI_HOME", "~", ".gemini"),
            hooks_file="settings.json",
            settings=("settings.json", "trustedFolders.json"),
            project_settings=(".gemini/settings.json",),
            event_names=("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"),
            timeout_scale=1000,
        ),
        Client(
            "qwen",
            "Qwen Code",
            marker="QWEN_CODE",
            can_ask=True,
            read_tool="read_file",
            read_lines="offset={skipped} limit={count}",
            folder=("QWEN_HOME", "~/.qwen", ""),
            hooks_file="settings.json",
            settings=("settings.json",),
            project_settings=(".qwen/settings.json",),
            events=(*EVENTS, FAILED_CALL),
            timeout_scale=1000,
        ),
        Client(
            "opencode",
            "OpenCode",
            marker="OPENCODE",
            read_tool="read",
            read_lines="offset={first} limit={count}",
            folder=("XDG_CONFIG_HOME", "~/.config", "opencode"),
            hooks_file="plugins/unity.js",
            settings=("plugins",),
            project_settings=(".opencode/plugins",),
        ),
    )
}


def calling_client() -> Client | None:
    """The one whose shell runs this command."""
    return next((client for client in (*OTHERS.values(), CLAUDE_CODE) if os.environ.get(client.marker)), None)


def title_of_other(name: str) -> str:
    """Empty for Claude Code, which goes without saying."""
    return next((client.title for client in (*OTHERS.values(), EDITORS) if client.name == name), "")
