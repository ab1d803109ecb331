"""Each module has `check(scene)`, which yields findings. The table of rules is in `unity_core.config.options.guard`."""
