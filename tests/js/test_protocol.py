import json
import subprocess
from pathlib import Path

from craftlab.js.install import NODE, SOURCE, node_environment

VERSIONS = ["1.20.4", "1.21.4", "1.21.8"]


def compiled(thrift):
    command = [NODE, Path(__file__).with_name("protocol_types.js"), thrift, *VERSIONS]
    return json.loads(subprocess.run(command, env=node_environment(), capture_output=True, check=True).stdout)


def test_a_state_is_compiled_with_fewer_types_and_lacks_none_that_it_calls():
    whole, trimmed = compiled(""), compiled(SOURCE / "thrift")
    for version in VERSIONS:
        assert trimmed[version]["lacking"] == whole[version]["lacking"]
        assert trimmed[version]["login"] < whole[version]["login"]
