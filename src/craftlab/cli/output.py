"""Printing. With --json, standard output gets one object and everything else goes to standard error."""

import contextlib
import functools
import io
import json
import logging
import sys
import unicodedata
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from craftlab.diagnose.findings import Diagnosis

_STATE_STYLES = {"ok": "green", "failed": "bold red", "absent": "yellow", "skipped": "yellow"}
_reports: list[object] = []


def show_progress() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows pipe cannot encode everything that is said
    logger = logging.getLogger("craftlab")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # Such as a model's retirement date: the user needs the words, and not the library's source line.
    warnings.showwarning = lambda message, *_, **__: logger.warning("%s", message)


@functools.cache
def console(stderr: bool) -> "Console":
    from rich.console import Console

    class Forgiving(Console):
        def on_broken_pipe(self) -> None:
            self.quiet = True  # Rich would exit here, in the middle of a run

    return Forgiving(stderr=stderr, soft_wrap=True)


def show(*parts: str | tuple[str, str], stderr: bool = False) -> None:
    """Print a line of texts, or (text, style) pairs. None is read as markup, and none can steer the terminal."""
    from rich.text import Text

    pairs = [(part, "") if isinstance(part, str) else part for part in parts]
    with contextlib.suppress(OSError):  # a closed terminal must not cost a run its evidence
        console(stderr).print(Text.assemble(*((_inert(text), style) for text, style in pairs)))


def _inert(text: str) -> str:
    return "".join("?" if unicodedata.category(c) in ("Cc", "Cs") and c != "\n" else c for c in text)


def show_json(report: object) -> None:
    _reports.append(report)
    print(json.dumps(report, default=str))


def ensure_json(error: str) -> None:
    if "--json" in sys.argv and not _reports:
        show_json({"status": "error", "error": error})


def report_error(message: str) -> None:
    show((message, "red"), stderr=True)
    ensure_json(message)


def show_diagnosis(diagnosis: "Diagnosis") -> None:
    width = max(len(finding.name) for finding in diagnosis.findings)
    for finding in diagnosis.findings:
        show(
            (f"{finding.state:8}", _STATE_STYLES[finding.state]), (f"{finding.name:{width}}  ", "bold"), finding.detail
        )
