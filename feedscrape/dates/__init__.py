"""Dates in two moves: find what a text says (`finding`), then settle which moment that is (`resolving`)."""
