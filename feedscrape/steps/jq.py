"""jq queries, on JSON and on the data inside scripts."""

import json
import re
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from feedscrape.documents.fragment import Fragment
from feedscrape.documents.json import Json, json_in
from feedscrape.errors import ConfigError, PageError
from feedscrape.run import Run
from feedscrape.steps import jq_engine
from feedscrape.steps.jq_engine import Answer
from feedscrape.text import shorten

if TYPE_CHECKING:
    from subprocess import Popen

# A plain path ends by itself, so it can do without a child process.
_PLAIN_PATH = r'(?:\.[A-Za-z_]\w*+|\.?"[^"\\]*"|\.(?!\.)|\[-?\d*(?::-?\d*)?\]|\["[^"\\]*"\]|//|[?|\s])++'

_READ_AHEAD = 200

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
        self._answers: dict[str, Answer] = {}

    def __call__(self, fragment: Fragment, run: Run) -> Sequence[Fragment]:
        """The results from the first piece of JSON that gives any."""
        results: list[str] = []
        complaint = "there is no JSON here"
        for data in json_in(fragment):
            answer = jq_engine.evaluate(self.query, data.raw) if self._is_plain else self._from_child(data, run)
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
        return Json.in_sequence(map(Json, results))

    def _from_child(self, data: Json, run: Run) -> Answer:
        """The next rows will want the same, so they share the round trip."""
        if data.raw not in self._answers:
            texts: list[str] = []
            following: Json | None = data
            while following and len(texts) < _READ_AHEAD:
                texts.append(following.raw)
                following = following.following
            self._answers = dict(zip(texts, _ask_child(self.query, texts, run), strict=True))
        return self._answers[data.raw]


def _ask_child(query: str, texts: list[str], run: Run) -> list[Answer]:
    if getattr(_this_thread, "run", None) is not run:
        from subprocess import DEVNULL, PIPE, Popen

        command = [sys.executable, "-P", jq_engine.__file__, str(time.time() + run.remaining)]
        started = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
        run.resources.callback(_stop, started)
        _this_thread.run, _this_thread.child = run, started
    child = _this_thread.child
    with suppress(OSError, ValueError):
        print(json.dumps([query, texts]), file=child.stdin, flush=True)
        answers: list[Answer] = json.loads(child.stdout.readline())
        return answers
    if not run.is_over:
        raise PageError("the jq query ran out of memory; check it for an endless loop")
    raise run.overdue("the jq query", "check it for an endless loop")


def _stop(child: "Popen[str]") -> None:
    with suppress(OSError), child:
        child.kill()
