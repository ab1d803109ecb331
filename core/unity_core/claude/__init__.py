"""What Unity knows of the Claude Code client: its program, folders, settings, transcripts and live sessions."""

SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
LEAVING_TOOL = "ExitWorktree"
QUESTION_TOOL, PLAN_TOOL = "AskUserQuestion", "ExitPlanMode"
MCP_PREFIX = "mcp__"
