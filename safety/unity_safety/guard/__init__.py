"""The guard: rules over what a command would do, judged against the project as it stands."""
