"""The command line, one module a command. Only this and `hosts` print or choose an exit code."""

_NAMES = ("check", "init", "repair", "inspect", "filter", "build", "setup", "status", "serve")
COMMANDS = {name: name for name in _NAMES} | {"import": "import_"}  # each with its module here
