"""Runs a task in a worker process, which can be ended whatever it is stuck in."""

import gc

_ALLOCATIONS_PER_COLLECTION = 200_000


def collect_seldom() -> None:
    """Imports and a run make many objects, and free few."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
