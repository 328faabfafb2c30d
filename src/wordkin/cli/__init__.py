"""The command line: arguments and printing. Commands import their work when they run."""
