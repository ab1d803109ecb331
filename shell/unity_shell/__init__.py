"""What a command would do, worked out without running it: parsers, interpreters and program models. No policy."""
