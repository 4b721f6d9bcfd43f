"""Sources that bring their own items. Each module is named after its `Source type` and has a `read`."""
