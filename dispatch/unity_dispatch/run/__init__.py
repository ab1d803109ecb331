"""The processes of a run: its runner, the client that this drives, its hook and its watchdog."""
