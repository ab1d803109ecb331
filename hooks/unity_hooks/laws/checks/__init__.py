"""One module for each line of `unity_core.laws.table`."""
