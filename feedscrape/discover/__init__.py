"""Finds a page's repeated items and states them as ordinary rules."""
