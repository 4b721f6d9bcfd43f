"""Times feedscrape beside its peers, and prints a Markdown table. Needs Linux, uv and GNU time.

Each run gets a page whose bytes differ from the last, so no cache answers for it unless its row says so.
A run counts only if it names every story on the page.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmark_cases import Cases
from benchmark_pages import serve
from benchmark_programs import Setting

PEERS = ("morss", "urlwatch", "beautifulsoup4", "maya", "jq", "vobject", "pytesseract", "setuptools<80")
GROUPS = ("peers", "served", "features", "filters", "real")
SECONDS_PER_PROGRAM, FEWEST_ROUNDS = 4, 3


def install_peers():
    """In an environment of their own, so that they cannot change what feedscrape imports."""
    home = Path(tempfile.gettempdir(), "feedscrape-peers")
    subprocess.run(["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, home], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--compile-bytecode", "--python", home, *PEERS], check=True)
    return home / "bin"


def run_once(case, name, folder, stdin):
    state = folder / "state" / name
    if case.first_run:
        shutil.rmtree(state, ignore_errors=True)
    result = case.programs[name](Setting(folder, state, stdin))
    stories = set(re.findall(rb"[Ss]tory[ -](\d+)", result.output))
    if len(stories) < case.items:
        raise RuntimeError(f"{name} gave {len(stories)} of {case.items} items in: {case.name}")
    return result._replace(output=b"")


def measure(case, folder, rounds):
    """The programs take turns, so that a busy moment falls on all alike. The first turn only warms up."""
    shutil.rmtree(folder / "state", ignore_errors=True)
    if case.prepare:
        case.prepare(folder / "state" / "feedscrape")
    results = {name: [] for name, program in case.programs.items() if program}
    for turn in range(rounds + 1):
        stdin = case.stdin()
        for name, runs in results.items():
            if turn <= FEWEST_ROUNDS or sum(run.seconds for run in runs) < SECONDS_PER_PROGRAM:
                runs.append(run_once(case, name, folder, stdin))
    return {name: runs[1:] for name, runs in results.items()}


def ratio(theirs, ours):
    """Turn by turn, which a machine whose speed drifts disturbs less than it does two medians."""
    return median(their.seconds / our.seconds for their, our in zip(theirs, ours, strict=False))


def row(case, results):
    times = {name: median(run.seconds for run in runs) for name, runs in results.items()}
    ours, runs = times.pop("feedscrape"), results["feedscrape"]
    spread = f"{min(run.seconds for run in runs) * 1000:,.0f} to {max(run.seconds for run in runs) * 1000:,.0f}"
    memory = f"{megabytes:.0f} MB" if (megabytes := max(run.megabytes for run in runs)) else ""
    others = "; ".join(
        f"{name} {seconds * 1000:,.0f} ms ({ratio(results[name], runs):.2f}x)" for name, seconds in times.items()
    )
    return f"| {case.name} | {ours * 1000:,.0f} ms | {spread} | {memory} | {others} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", nargs="?", choices=GROUPS, default=GROUPS[0])
    parser.add_argument("--css2rss", metavar="FILE", help="the path of css2rss.py")
    parser.add_argument("--rss-bridge", metavar="DIR", help="RSS-Bridge's folder; needs php")
    parser.add_argument("--baseline", metavar="FILE", help="another version's feedscrape command, as one more peer")
    parser.add_argument("--pages", metavar="DIR", type=Path, help='saved pages (*.html, at any depth) for "real"')
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("-k", default="", metavar="REGEX", help="only the rows whose name matches")
    options = parser.parse_args()
    if options.group == "real" and not options.pages:
        parser.error('"real" needs --pages')
    with tempfile.TemporaryDirectory() as name, ExitStack() as servers:
        folder = Path(name)
        cases = Cases(serve(), folder, servers, install_peers(), options)
        print("| Work | feedscrape | Range | Peak memory | Others, and their time over ours |\n|---|--:|--:|--:|---|")
        for case in getattr(cases, options.group)():
            if re.search(options.k, case.name):
                print(row(case, measure(case, folder, options.rounds)), flush=True)


if __name__ == "__main__":
    main()
