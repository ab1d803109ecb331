"""Moving a project over from the original Node and shell template."""
