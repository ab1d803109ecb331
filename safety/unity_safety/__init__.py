"""The guard, the LAWs and undo. `judge.judge` takes an `Action` and gives a `Verdict`."""
