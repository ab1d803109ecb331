"""Each module has `check(scene)`, which yields findings. The table of rules is in `unity_safety.guard`."""
