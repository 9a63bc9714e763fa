"""Player ticks a second: the simulator, with combat and controllers, beside prismarine-physics' movement alone."""

import asyncio
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from craftlab.combat.matches import play
from craftlab.combat.settings import Settings
from craftlab.js.install import NODE, ensure_packages, node_environment
from craftlab.learning import load_policy

ROUNDS, SECONDS = 5, 2
TARGET, TARGET_ON_TWO = 10, 1.7


def prismarine():
    command = [NODE, Path(__file__).with_name("prismarine_physics.js"), str(SECONDS)]
    return float(subprocess.run(command, env=node_environment(), stdout=subprocess.PIPE, check=True).stdout)


def simulator(policy, threads):
    planner, seeds = load_policy(policy).planner, np.arange(4096)
    assert play(planner, planner, seeds[:16], Settings(), threads).mine.hits.all()  # which also compiles it
    began, ticks = time.perf_counter(), 0
    while time.perf_counter() - began < SECONDS:
        ticks += 2 * int(play(planner, planner, seeds, Settings(), threads).ticks.sum())
        seeds += len(seeds)
    return ticks / (time.perf_counter() - began)


def main():
    asyncio.run(ensure_packages())
    contenders = {
        "prismarine-physics, one core": prismarine,
        "veteran against veteran, one core": lambda: simulator("scripted:veteran", 1),
        "veteran against veteran, two cores": lambda: simulator("scripted:veteran", 2),
        "champion against champion, one core": lambda: simulator("champion:1", 1),
    }
    rounds = [[measure() for measure in contenders.values()] for _ in range(ROUNDS)]
    baseline, one, two, _ = medians = [statistics.median(rates) for rates in zip(*rounds, strict=True)]
    for name, rate in zip(contenders, medians, strict=True):
        print(f"{name:36} {rate / 1e6:6.2f} million  {rate / baseline:5.1f} times")
    print(f"one core / baseline: {one / baseline:.1f} (target {TARGET})")
    print(f"two cores / one: {two / one:.2f} (target {TARGET_ON_TWO})")
    return int(one < TARGET * baseline or two < TARGET_ON_TWO * one)


if __name__ == "__main__":
    sys.exit(main())
