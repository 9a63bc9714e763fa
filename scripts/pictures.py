"""Makes the README's pictures in docs/pictures, from real runs. Needs the dev extra and `chromium`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from craftlab.arena.records import read_rounds, read_ticks

HERE = Path(__file__).parent
PICTURES = HERE.parent / "docs" / "pictures"
CRAFTLAB = [sys.executable, "-m", "craftlab"]
WIDTH = 1200


def photograph(link: str, arena: Path) -> None:
    number = [it.number for it in read_rounds(arena) if it.outcome != "void"][-1]
    healths = [tick.poses[1].health for tick in read_ticks(arena, number)]
    hits = [tick for tick in range(1, len(healths)) if healths[tick] < healths[tick - 1]]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 720})
        page.goto(link)
        page.get_by_role("link", name="market").click()
        expect(page.locator(".moment")).to_contain_text("The end")
        page.screenshot(path=PICTURES / "npc.png")

        page.goto(f"{link.partition('?')[0]}arena?run={arena.name}&round={number}")
        expect(page.get_by_label("Tick")).to_have_attribute("max", str(len(healths) - 1))
        page.get_by_label("Tick").fill(str(min(hits[len(hits) // 2] + 4, len(healths) - 1)))
        page.get_by_label("Tick").blur()
        page.screenshot(path=PICTURES / "arena.png")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["CRAFTLAB_HOME"], arena = home, Path(home) / "duel"
        subprocess.run([*CRAFTLAB, "npc", "run", HERE / "market.yaml"], check=True)
        duel = ["champion", "--opponent", "scripted:veteran", "--rounds", "8", "--no-dashboard", "--out", arena]
        subprocess.run([*CRAFTLAB, "arena", "run", *duel], check=True)
        with subprocess.Popen([*CRAFTLAB, "dashboard", "--port", "0", "--json"], stdout=subprocess.PIPE) as dashboard:
            try:
                photograph(json.loads(dashboard.stdout.readline())["url"], arena)
            finally:
                dashboard.terminate()


if __name__ == "__main__":
    main()
