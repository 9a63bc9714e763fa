import html
import json
import re

import pytest
from starlette.testclient import TestClient

from craftlab.cli.app import build
from craftlab.dashboard.routes import pages

from stored_formats import SAMPLES, unpack


@pytest.fixture(params=sorted(it.name for it in SAMPLES.iterdir() if it.is_dir()))
def sample(request):
    return SAMPLES / request.param


@pytest.fixture
def data(sample, home, monkeypatch):
    """A copy of a release's samples, which is both CRAFTLAB_HOME and the working folder."""
    unpack(sample, home)
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def expected(sample):
    return json.loads((sample / "expected.json").read_bytes())


@pytest.fixture
def command(capsys):
    """Gives the report of a real command. It runs in this process, so that torch and the kernels load once."""

    def run(*arguments, status=0):
        capsys.readouterr()
        ended = build(arguments[:1])([*map(str, arguments), "--json"], standalone_mode=False)
        printed = capsys.readouterr()
        assert (ended or 0) == status, printed
        return json.loads(printed.out)

    return run


@pytest.fixture
def site(data):
    """The dashboard's own routes, with no socket."""
    return TestClient(pages(data.resolve()))


@pytest.fixture
def page(site):
    """Gives the words of a page, without its style and scripts."""
    return lambda address: html.unescape(re.sub(r"(?s)<(style|script)\b.*?</\1>", "", site.get(address).text))
