"""Runs a trusted config's command within the deadline."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress

from feedscrape.errors import PageError
from feedscrape.files import read_stream
from feedscrape.run import Run
from feedscrape.text import shorten


def run_command(command: str, run: Run, stdin: bytes = b"", folder: str | None = None) -> bytes:
    job = {"JOB_NAME": run.name, "JOB_LOCATION": run.location}
    environment = {f"{tool}_{name}": job[name] for tool in ("FEEDSCRAPE", "URLWATCH") for name in job}
    # Files stand in for two of the three pipes, so that one capped read cannot deadlock.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
        source.write(stdin)
        source.seek(0)
        with subprocess.Popen(
            command,
            shell=True,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=folder,
            env=os.environ | environment,
            start_new_session=True,
        ) as process:
            timer = threading.Timer(run.remaining, _kill, [process])
            timer.daemon = True
            timer.start()
            try:
                output = read_stream(process.stdout)  # type: ignore[arg-type]
                process.wait()
            except PageError:
                _kill(process)
                raise
            finally:
                timer.cancel()
        if run.remaining <= 0.001:
            raise run.overdue("the command")
        if process.returncode:
            errors.seek(0)
            said = shorten(errors.read(4000).decode(errors="replace"), 200)
            raise PageError(f"the command ended with exit code {process.returncode}: {said or 'no message'}")
    return output


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """End the shell and whatever it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
