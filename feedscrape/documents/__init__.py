"""One fragment type over HTML, XML, JSON and text. A page is parsed once, and only when a step asks."""
