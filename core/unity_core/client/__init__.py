"""What Unity knows of the Claude Code client: its program, folders, settings, transcripts and live sessions."""
