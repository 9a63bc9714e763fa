import subprocess
import sys

import pytest

from craftlab.core.scratch import appearing_whole, scratch_folder

KILLED = """
import os, pathlib, sys
from craftlab.core.scratch import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1])) as folder:
    (folder / "world").touch()
    os._exit(0)
"""


def test_only_the_folders_of_the_dead_are_removed(tmp_path):
    (mine := tmp_path / "craftlab-notes").mkdir()
    with scratch_folder(tmp_path) as living:
        (living / "world").touch()
        subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=True)
        assert len(list(tmp_path.glob("*/world"))) == 2
        with scratch_folder(tmp_path) as new:
            assert set(tmp_path.iterdir()) == {mine, living, new}
    assert list(tmp_path.iterdir()) == [mine]


def test_a_file_that_was_made_meanwhile_is_not_replaced(tmp_path):
    with pytest.raises(FileExistsError), appearing_whole(tmp_path / "token") as draft:
        draft.write_text("second")
        (tmp_path / "token").write_text("first")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]
