"""Eating, hazards and mobs on the embedded server, to the tick."""

import json
import subprocess
from pathlib import Path

from craftlab.js.install import NODE, node_environment
from craftlab.server.choice import ServerChoice
from craftlab.server.launch import configure_local


def test_the_rules_of_survival(tmp_path):
    configure_local(ServerChoice(), tmp_path, "password", allow_list=False)
    with (tmp_path / "server.properties").open("a") as file:
        file.write("view-distance=1\n")
    command, pipe = [NODE, Path(__file__).with_name("survival_driver.js")], subprocess.PIPE
    with subprocess.Popen(command, cwd=tmp_path, env=node_environment(), stdin=pipe, stdout=pipe) as driver:
        found = json.loads(driver.stdout.read().splitlines()[-1])
    assert found == {
        "eating": {"whenFull": 3, "abandoned": 10, "ticks": 32, "food": 15, "saturation": 6, "left": 2},
        "drowning": [320, 2, 20],
        "burning": [4, 7, 7],
        "falling": [0, 0, 7],
        "bites": [[10, 2.5], [20, 3], [20, 4.5]],
        "step": True,
        "fence": 0,
        "wall": 0,
        "door": [0, True],
        "daylight": [0, 20],
        "peace": ["pig"],
        "sword": [14.096, True, 1],
        "commands": ["Killed Pig", "No entity was found", True, "Unable to summon entity"],
    }
