"""The LAWs that a program can check.

`shell`, `edit` and `reads` are hook steps. They describe a tool call as a `ToolCall`, and `judge` puts that before
each LAW. A false refusal is worse than a miss: what a check cannot know, it lets through.
"""
