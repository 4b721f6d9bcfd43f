"""jq queries, on JSON and on the data inside scripts."""

import json
import re
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from feedscrape.documents.fragment import Fragment
from feedscrape.documents.json import Json, json_in
from feedscrape.errors import ConfigError, PageError
from feedscrape.run import Run
from feedscrape.steps import jq_engine
from feedscrape.text import shorten

if TYPE_CHECKING:
    from subprocess import Popen

# A plain path ends by itself, so it can do without a child process.
_PLAIN_PATH = r'(?:\.[A-Za-z_]\w*+|\.?"[^"\\]*"|\.(?!\.)|\[-?\d*(?::-?\d*)?\]|\["[^"\\]*"\]|//|[?|\s])++'

_this_thread = threading.local()


class Query:
    def __init__(self, query: str) -> None:
        if re.match(r"\s*(?:import|include|module)\b", query):
            raise ConfigError("a jq query may not import or include files")
        try:
            jq_engine.compiled(query)
        except ValueError as error:
            cause = re.sub(r"^jq: error: | at <top-level>.*", "", str(error).splitlines()[0])
            raise ConfigError(f'"{query}" is not a valid jq query: {cause}') from None
        self.query, self._is_plain = query, bool(re.fullmatch(_PLAIN_PATH, query))

    def __call__(self, fragment: Fragment, run: Run) -> Sequence[Fragment]:
        """The results from the first piece of JSON that gives any."""
        results: list[str] = []
        complaint = "there is no JSON here"
        for data in json_in(fragment):
            answer = (
                jq_engine.evaluate(self.query, data.raw)
                if self._is_plain
                else _ask_child(self.query, data.raw, run)
            )
            if isinstance(answer, list):
                results, complaint = answer, ""
                if any(result not in ("null", "[]") for result in results):
                    break
            elif answer.startswith("parse error"):
                raise PageError(f"the page is not valid JSON: {answer.removeprefix('parse error: ')}")
            else:
                complaint = f"jq says: {shorten(answer, 120)}"
        if complaint:
            run.complaints[run.doing] = complaint
        return [Json(result) for result in results]


def _ask_child(query: str, text: str, run: Run) -> list[str] | str:
    if getattr(_this_thread, "run", None) is not run:
        from subprocess import DEVNULL, PIPE, Popen

        command = [sys.executable, "-P", jq_engine.__file__, str(run.remaining)]
        started = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
        run.resources.callback(_stop, started)
        _this_thread.run, _this_thread.child = run, started
    child = _this_thread.child
    with suppress(OSError, ValueError):
        print(json.dumps([query, text]), file=child.stdin, flush=True)
        answer: list[str] | str = json.loads(child.stdout.readline())
        return answer
    if run.remaining > 0.1:
        raise PageError("the jq query ran out of memory; check it for an endless loop")
    raise run.overdue("the jq query", "check it for an endless loop")


def _stop(child: "Popen[str]") -> None:
    with suppress(OSError), child:
        child.kill()
