"""The remedy for a missing extra fits how craftlab was installed."""

import json
import shlex
import subprocess
import sys

import pytest

from craftlab.core.extras import how_to_install

from support import posix_only


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    def note(origin):
        (folder := tmp_path / "craftlab-0.1.0.dist-info").mkdir()
        (folder / "METADATA").write_text("Name: craftlab\n")
        if origin:
            (folder / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.syspath_prepend(tmp_path)

    return note


@posix_only
@pytest.mark.parametrize(
    ("origin", "wanted"),
    [
        ({"url": "file:///my%20lab", "dir_info": {"editable": True}}, ["-e", "/my lab[llm]"]),
        ({"url": "file:///my%20lab", "dir_info": {}}, ["craftlab[llm] @ file:///my%20lab"]),
        ({"url": "file:///a.whl", "archive_info": {}}, ["craftlab[llm] @ file:///a.whl"]),
        (
            {"url": "file:///my lab", "vcs_info": {"vcs": "git", "commit_id": "1f"}},
            ["craftlab[llm] @ git+file://localhost/my%20lab@1f"],
        ),
    ],
)
def test_it_installs_from_the_same_source_into_the_same_python(installed_from, origin, wanted):
    installed_from(origin)
    assert shlex.split(how_to_install("llm")) == ["Run:", sys.executable, "-m", "pip", "install", *wanted]


def test_no_pip_command_is_given_without_a_source_or_under_run(installed_from, monkeypatch):
    installed_from(None)
    assert "pip" not in how_to_install("llm")
    monkeypatch.setenv("CRAFTLAB_INSTALLER", "[]")
    monkeypatch.setattr("craftlab.core.extras.PROGRAM", "../lab/run")
    assert how_to_install("llm").endswith(": ../lab/run --install llm")


def test_an_arena_without_the_dashboards_extra_names_both_ways_on():
    script = "import sys; sys.modules['jinja2'] = None; from craftlab.cli.main import main; main()"
    refused = subprocess.run(
        [sys.executable, "-c", script, "arena", "run"], capture_output=True, text=True, check=False
    )
    assert refused.returncode == 2 and "dashboard extra" in refused.stderr and "--no-dashboard" in refused.stderr
