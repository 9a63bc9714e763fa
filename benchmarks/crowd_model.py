"""A stand-in for a model that drives a crowd: Chat Completions on loopback, each answer after a second.

It has every actor say a numbered line every 10 s, in turn, and fills the time between with a walk or a wait.
Usage: crowd_model.py NPCS. It prints its URL, and stops when its standard input closes.
"""

import collections
import json
import math
import random
import re
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from model_service import ModelService

DELAY_SECONDS, LINE_SECONDS = 1, 10
# A walker stands still for two answers and a line in every 10 s, so two in five must walk for a quarter to be moving.
WALKERS = (0, 2)
RING_BLOCKS = 21
"""Walks end near this circle around the crowd's middle, so each of them crosses the crowd."""


class Director:
    def __init__(self, npcs):
        self.npcs = npcs
        self.began = None
        self.lines = collections.Counter()
        self.rested = set()
        self.walks = {}
        self.speed = 4.3
        """Blocks a second, with a walk's start and end: learnt, so that walks end when the next line is due."""

    def answer(self, seen):
        self.began = self.began or seen.at
        tool, args = self.decide(seen.actor, seen.prompt, seen.at + DELAY_SECONDS)
        time.sleep(max(0, seen.at + DELAY_SECONDS - time.monotonic()))
        return json.dumps({"call": {"tool": tool, "args": args}})

    def decide(self, name, prompt, now):
        number = int(name.removeprefix("Npc"))
        if (walk := self.walks.pop(name, None)) and walk[0] > 15 and "(arrived)" in prompt:
            self.speed += (walk[0] / (now - DELAY_SECONDS - walk[1]) - self.speed) / 5
        due = self.began + DELAY_SECONDS + (number / self.npcs + self.lines[name]) * LINE_SECONDS
        spare = due - now - DELAY_SECONDS
        if spare < 0.05 or name in self.rested:
            self.rested.discard(name)
            self.lines[name] += 1
            return "say", {"text": f"This is my line {self.lines[name]}, and the wheat by the well is nearly ripe."}
        self.rested.add(name)
        if number % 5 not in WALKERS or spare < 1:
            return "wait", {"ticks": round(20 * spare)}
        x, _, z = json.loads(re.search(r"You are at (\[.*?\])", prompt)[1])
        far, chance = spare * self.speed, random.Random(f"{name} {self.lines[name]}")
        angles = [chance.uniform(0, math.tau) for _ in range(24)]
        ends = [(round(x + far * math.cos(angle)), round(z + far * math.sin(angle))) for angle in angles]
        x, z = min(ends, key=lambda end: abs(math.hypot(*end) - RING_BLOCKS))
        self.walks[name] = far, now
        return "move_to", {"position": [x, 0, z]}


if __name__ == "__main__":
    ModelService.request_queue_size = 256
    with ModelService() as service:
        service.RequestHandlerClass.protocol_version = "HTTP/1.1"
        service.RequestHandlerClass.disable_nagle_algorithm = True
        service.requests = collections.deque(maxlen=0)
        service.answer = Director(int(sys.argv[1])).answer
        print(service.url, flush=True)
        sys.stdin.read()
