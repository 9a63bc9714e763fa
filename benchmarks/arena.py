"""The shipped champion, unchanged, on live embedded servers: against mineflayer-pvp, and against the veteran.

Several arenas run at once, and the time from snapshot to input is taken over every tick of them all.
"""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from craftlab.arena.records import ARENA, Tally, read_rounds, read_status, read_ticks
from craftlab.combat.settings import Settings
from craftlab.core.children import child_process
from craftlab.core.paths import cache
from craftlab.core.waiting import eventually
from craftlab.js.install import NODE, NPM
from craftlab.learning import load_policy
from craftlab.learning.evaluation import evaluate

RIVAL = Path(__file__).with_name("rival")
RIVAL_ROUNDS, VETERAN_ROUNDS = (13, 13, 12, 12), (25, 25, 25, 25)
LEAST_AGAINST_RIVAL, MOST_GAP, MOST_MS = 0.9, 0.15, 10


def install_rival():
    folder = cache() / "rival"
    shutil.copytree(RIVAL, folder, dirs_exist_ok=True)
    subprocess.run([*NPM, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"], cwd=folder, check=True)
    return folder / "rival.js"


async def arena(out, rounds, seed, rival):
    other = ["--challenger", "Rival", "--difficulty", "hard"] if rival else ["--opponent", "scripted:veteran"]
    arguments = [
        "arena",
        "run",
        "champion:1",
        *other,
        "--rounds",
        rounds,
        "--seed",
        seed,
        "--out",
        out,
        "--no-dashboard",
    ]

    async def is_up():
        return (out / ARENA).exists() and read_status(out).address

    async with contextlib.AsyncExitStack() as stack:
        command = [sys.executable, "-m", "craftlab", *map(str, arguments)]
        child = await stack.enter_async_context(child_process("The arena", command))
        if rival and await eventually(is_up, 300):
            port = read_status(out).address.rpartition(":")[2]
            await stack.enter_async_context(child_process("The rival", [str(NODE), str(rival), port, "Rival", "Red"]))
        if await child.process.wait():
            sys.exit(child.obituary())


async def fought(scratch, label, shares, rival=None):
    folders = [scratch / f"{label} {seed}" for seed in range(len(shares))]
    await asyncio.gather(*(arena(out, shares[seed], seed, rival) for seed, out in enumerate(folders)))
    rounds = [(out, it) for out in folders for it in read_rounds(out)]
    decided = [it for _, it in rounds if it.outcome != "void"]
    hits = np.mean([[side.hits for side in it.sides] for it in decided], axis=0)
    tally = Tally.of([it for _, it in rounds])
    print(f"against {label}: {tally}; a round's hits average {hits[0]:.1f} to {hits[1]:.1f}", flush=True)
    ticks = (tick for out, it in rounds if it.ticks for tick in read_ticks(out, it.number))
    return tally.wins / len(decided), [it.answer_ms for tick in ticks for it in tick.decisions]


async def main(scratch):
    os.environ["CRAFTLAB_HOME"] = str(scratch)
    rival = install_rival()
    simulated = evaluate(load_policy("champion:1"), load_policy("scripted:veteran"), 10_000, 0, Settings()).win_rate
    against_rival, more_answers = await fought(scratch, "mineflayer-pvp", RIVAL_ROUNDS, rival)
    live, answers = await fought(scratch, "the veteran", VETERAN_ROUNDS)
    answers += more_answers
    median, slow = np.percentile(answers, (50, 99))
    print(f"won {against_rival:.0%} against mineflayer-pvp (at least {LEAST_AGAINST_RIVAL:.0%})")
    print(f"won {live:.0%} against the veteran, and {simulated:.1%} in the simulator (within {MOST_GAP:.0%})")
    print(f"snapshot to input, {len(answers):,} times: median {median:.1f} ms, 99% within {slow:.1f} (under {MOST_MS})")
    return int(against_rival < LEAST_AGAINST_RIVAL or abs(live - simulated) > MOST_GAP or slow >= MOST_MS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(asyncio.run(main(Path(folder))))
