"""One module for each line of the table in `unity_workflow.laws`."""
