"""From a URL, file, command or browser to a `Page`, under one deadline and one policy."""
