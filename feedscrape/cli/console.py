"""Standard output and error, and the exit code."""

import gc
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from feedscrape.errors import ConfigError, FeedscrapeError
from feedscrape.files import write_atomically
from feedscrape.text import legal

# Held back until the outcome is known, so that a failure's own line comes first.
held_back: list[str] = []


def write(output: str | bytes) -> None:
    """As UTF-8 whatever the locale."""
    sys.stdout.buffer.write(output.encode(errors="replace") if isinstance(output, str) else output)
    sys.stdout.buffer.flush()


def deliver(output: bytes, file: str | None) -> None:
    if file and file != "-":
        write_atomically(Path(file), output)
    else:
        write(output)


def say(message: str) -> None:
    if sys.stderr:
        with suppress(OSError):
            sys.stderr.buffer.write(legal(message).encode() + b"\n")
            sys.stderr.buffer.flush()


def warn(warnings: Iterable[str], file: object = None) -> None:
    held_back.extend(f"warning: {file}: {warning}" if file else f"warning: {warning}" for warning in warnings)


def run_and_exit(command: Callable[[], int]) -> NoReturn:
    gc.set_threshold(200_000)  # a run makes many objects and frees few
    try:
        code = command()
    except FeedscrapeError as error:
        say(str(error))
        warn(error.warnings, error.file)
        code = 2 if isinstance(error, ConfigError) else 1
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:
        code = 1
    except SystemExit as request:  # from --help and --version
        sys.stdout.flush()
        code = int(request.code or 0)
    except Exception as error:
        say(unexpected(error))
        code = 1
    for message in held_back:
        say(message)
    # Tidying the interpreter would take 10 ms, and would wait on threads abandoned at the deadline.
    os._exit(code)


def unexpected(error: Exception) -> str:
    from traceback import extract_tb

    if isinstance(error, OSError | MemoryError):
        return f"the system refused: {str(error) or 'out of memory'}"
    frame = extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"feedscrape failed unexpectedly ({type(error).__name__} in {where}); please report it with the config"
