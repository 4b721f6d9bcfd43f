"""The command line, one module a command. Only this and `hosts` print or choose an exit code."""
