"""The `train` command, with a subcommand for each model."""
