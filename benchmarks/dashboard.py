"""How long a run of 100,000 events takes to open in Chromium, from a dashboard that has read nothing yet.

The events of a real run are repeated to that number. Needs the dev extra and `chromium`.
"""

import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

EVENTS = 100_000
CRAFTLAB = [sys.executable, "-m", "craftlab"]


def lengthen(run: Path) -> None:
    started, ready, *middle, snapshot, ended = map(json.loads, (run / "events.jsonl").read_bytes().splitlines())
    events = [started, ready, *itertools.islice(itertools.cycle(middle), EVENTS - 4), snapshot, ended]
    with (run / "events.jsonl").open("w") as file:
        file.writelines(json.dumps(event | {"seq": seq, "t": seq / 10}) + "\n" for seq, event in enumerate(events))


def measure(link: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        page.goto(link)
        page.wait_for_selector(".step")
        print(f"the map, conversation and steps: {time.perf_counter() - began:.2f} s")
        page.wait_for_selector("#checks .badge")
        print(f"the checks and cost, over all events: {time.perf_counter() - began:.2f} s")
        began = time.perf_counter()
        page.get_by_role("link", name="Latest").click()
        page.get_by_text(f"to {EVENTS:,} of").wait_for()
        page.wait_for_load_state()
        print(f"then the last page, with its checks: {time.perf_counter() - began:.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        subprocess.run([*CRAFTLAB, "npc", "run", "mutual_interaction", "--out", run], check=True, capture_output=True)
        lengthen(run)
        print(f"{EVENTS:,} events, {(run / 'events.jsonl').stat().st_size / 1e6:.0f} MB")
        options = ["--dir", run, "--port", "0", "--token-file", Path(scratch) / "token", "--json"]
        with subprocess.Popen([*CRAFTLAB, "dashboard", *options], stdout=subprocess.PIPE) as dashboard:
            try:
                measure(json.loads(dashboard.stdout.readline())["url"])
            finally:
                dashboard.terminate()


if __name__ == "__main__":
    main()
