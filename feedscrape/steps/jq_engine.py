"""Runs jq, in this process or as a child process that answers one JSON line with another.

jq holds the interpreter's lock, so a query that may loop can only be stopped by ending its process.
"""

import faulthandler
import json
import os
import sys
import time
from functools import lru_cache
from typing import Any

import jq

# Results leave as text so that long integers stay whole. The definitions hide the environment and files.
_SANDBOX = "def env: {}; def modulemeta: empty; def get_search_list: []; {} as $ENV | (%s\n) | tojson"
_MEMORY_LIMIT = 2 << 30

Answer = list[str] | str  # each result as JSON text, or else jq's error message


@lru_cache(maxsize=256)
def compiled(query: str) -> Any:
    return jq.compile(_SANDBOX % query)


def evaluate(query: str, text: str) -> Answer:
    try:
        results: list[str] = compiled(query).input_text(text).all()
    except ValueError as error:
        return str(error)
    return results


def serve(seconds: float) -> None:
    # faulthandler's timer is a C thread, which ends the process without needing the lock.
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        if sys.platform == "linux":
            import resource

            if resource.getrlimit(resource.RLIMIT_AS)[1] == resource.RLIM_INFINITY:
                resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))
        for line in sys.stdin:
            query, texts = json.loads(line)
            print(json.dumps([evaluate(query, text) for text in texts]), flush=True)


if __name__ == "__main__":
    serve(max(float(sys.argv[1]) - time.time(), 0.01))
