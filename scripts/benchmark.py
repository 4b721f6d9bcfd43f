"""Times feedscrape beside its peers, as whole processes, and prints a Markdown table. Needs Linux and uv.

Each run gets a page whose bytes differ from the last, so no cache answers for it unless its row says so.
A run counts only if it names every story on the page.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmark_cases import Cases
from benchmark_pages import page, serve

PEERS = ("morss", "urlwatch", "beautifulsoup4", "maya", "jq", "vobject", "setuptools<80")
PEER_SETTINGS = {
    **dict.fromkeys(("MAX_ITEM", "LIM_ITEM", "MAX_TIME", "LIM_TIME"), "-1"),  # morss stops at 10 items or 2 s
    "RSSBRIDGE_cache_type": "array",
    "PYTHONDONTWRITEBYTECODE": "",
}
SECONDS_PER_PROGRAM = 4


def install_peers():
    """In an environment of their own, so that they cannot change what feedscrape imports."""
    home = Path(tempfile.gettempdir(), "feedscrape-peers")
    subprocess.run(["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, home], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--compile-bytecode", "--python", home, *PEERS], check=True)
    return home / "bin"


def run_once(case, commands, folder):
    """Seconds, and peak memory in MB."""
    state = folder / "state"
    if case.first_run:
        shutil.rmtree(state, ignore_errors=True)
    (folder / "in").write_bytes(page(*case.stdin) if case.stdin else b"")
    environment = (
        os.environ | PEER_SETTINGS | {"FEEDSCRAPE_STATE_DIR": str(state), "NO_PROXY": "*", "HOME": str(folder)}
    )
    seconds = megabytes = 0
    with open(folder / "in", "rb") as source, open(folder / "out", "wb") as out, open(folder / "err", "wb") as err:
        for command in commands:
            # GNU time starts the command from a small process, so that this one's memory is not counted.
            timed = ["time", "-f", "%M", "-o", folder / "memory", *command]
            start = time.perf_counter()
            code = subprocess.run(timed, stdin=source, stdout=out, stderr=err, env=environment).returncode
            seconds += time.perf_counter() - start
            if code:
                raise RuntimeError(f"{command[0]} failed: {(folder / 'err').read_text()[-400:]}")
            megabytes = max(megabytes, int((folder / "memory").read_text()) / 1000)
    stories = set(re.findall(rb"[Ss]tory[ -](\d+)", (folder / "out").read_bytes()))
    if len(stories) < case.items:
        raise RuntimeError(f"{commands[0][0]} gave {len(stories)} of {case.items} items in: {case.name}")
    return seconds, megabytes


def measure(case, folder, rounds):
    """The programs take turns, so that a busy moment falls on all alike. The first turn only warms up."""
    if case.prepare:
        case.prepare(folder / "state")
    programs = {name: commands for name, commands in case.programs.items() if commands}
    results = {name: [] for name in programs}
    for turn in range(rounds + 1):
        for name, commands in programs.items():
            if turn <= 3 or sum(seconds for seconds, _ in results[name]) < SECONDS_PER_PROGRAM:
                results[name].append(run_once(case, commands, folder))
    return {name: (median(s for s, _ in runs[1:]), max(mb for _, mb in runs)) for name, runs in results.items()}


def row(case, results):
    ours, megabytes = results.pop("feedscrape")
    others = [f"{name} {seconds * 1000:,.0f} ms ({seconds / ours:.2f}x)" for name, (seconds, _) in results.items()]
    return f"| {case.name} | {ours * 1000:,.0f} ms | {megabytes:.0f} MB | {'; '.join(others)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--css2rss", metavar="FILE", help="the path of css2rss.py")
    parser.add_argument("--rss-bridge", metavar="DIR", help="RSS-Bridge's folder; needs php")
    parser.add_argument("--wide", action="store_true", help="time each feature and filter instead")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("-k", default="", metavar="REGEX", help="only the rows whose name matches")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = Cases(serve(), folder, install_peers(), options.css2rss, options.rss_bridge)
        wide = (cases.features(50), cases.features(10_000), cases.filters(50), cases.filters(5000))
        print("| Work | feedscrape | Peak memory | Others, and their time over ours |\n|---|--:|--:|---|")
        for group in wide if options.wide else [cases.headline()]:
            for case in group:
                if re.search(options.k, case.name):
                    print(row(case, measure(case, folder, options.rounds)), flush=True)


if __name__ == "__main__":
    main()
