"""The embedded server, on the table of cases that tests the simulator."""

import dataclasses
import json
import subprocess
from pathlib import Path

import pytest

from craftlab.arena.reset import kit_of
from craftlab.combat.settings import Settings
from craftlab.js.install import NODE, node_environment
from craftlab.server.choice import ServerChoice
from craftlab.server.launch import configure_local
from craftlab.server.players import stack

from melee_cases import CASES


def test_every_case_of_the_table(tmp_path):
    configure_local(ServerChoice(), tmp_path, "password", allow_list=False)
    with (tmp_path / "server.properties").open("a") as file:
        file.write("view-distance=1\n")
    given = []
    for case in CASES:
        kit = {slot: stack(*entry) for slot, entry in kit_of(Settings(**case.kit)).items() if entry[0]}
        given.append(dataclasses.asdict(case) | {"kit": kit})
    command = [NODE, Path(__file__).with_name("melee_driver.js"), json.dumps(given)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=tmp_path, env=node_environment(), stdin=pipe, stdout=pipe) as driver:
        results = json.loads(driver.stdout.read().splitlines()[-1])
    for case, found in zip(CASES, results, strict=True):
        for hit, result in zip(case.hits, found, strict=True):
            assert result["damage"] == pytest.approx(hit.damage, abs=1e-4), case.name
            assert result["velocity"] == pytest.approx(hit.velocity, abs=1.3e-4), case.name
