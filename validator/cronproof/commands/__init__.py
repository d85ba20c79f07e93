"""The subcommands. Each module has `configure(parser)` and `run(args)`, which returns the exit code."""
