"""urlwatch's filters. Each function checks its options and returns the action that does the work."""
