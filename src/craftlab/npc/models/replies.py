"""Finding the call in a model's reply. Sloppy syntax is forgiven; a call that was cut off is never completed."""

import json
import re
from collections.abc import Iterator
from typing import Any

import json_repair

from craftlab.npc.models.exchange import Reply
from craftlab.npc.providers.base import MAX_DEPTH, Proposal
from craftlab.npc.results import invalid

MAX_TEXT = 64_000
_MAX_OBJECTS = 100
_MAX_REPAIRED = 8000
_FORM = 'Answer with exactly one call: {"tool": NAME, "args": {...}}.'

_THINK_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"```[a-z]*(.*?)```", re.DOTALL | re.IGNORECASE)
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|\w+\s*:)""")
# A single-quoted string ends only at a quote that is followed by punctuation, so that it can hold an apostrophe.
_PIECES = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.|'(?!\s*(?:[,:}\]]|$)))*+'?|[{}\[\]]""", re.DOTALL)
_NAME_KEYS = ("tool", "tool_name", "name", "action")
_ARGUMENT_KEYS = ("args", "arguments", "parameters", "input")


class _CutOff(Exception):
    pass


def read_call(reply: Reply) -> Proposal:
    """The call, or a proposal whose `problem` tells the model what to fix."""
    if max(len(reply.text), len(reply.thinking), *(len(call.arguments) for call in reply.calls), 0) > MAX_TEXT:
        return _problem("reply_too_long", f"Your reply was over {MAX_TEXT:,} characters. {_FORM}")
    try:
        for call in reply.calls[:1]:
            return Proposal(call.name.rpartition(".")[2], _arguments(call.arguments), "model")
        spoken, thought = _split_thinking(reply.text)
        for text in [*_FENCE.findall(spoken), spoken]:
            for proposal in _calls(text):
                return proposal
        if drafts := list(_calls(reply.thinking + thought)):
            return drafts[-1]
    except _CutOff:
        return _problem("cut_off", f"Your JSON stopped before its end. Keep it short. {_FORM}")
    return _problem("no_call", f"Your reply {'held no call' if reply.text.strip() else 'was empty'}. {_FORM}")


def _problem(code: str, message: str) -> Proposal:
    return Proposal("", {}, "model", invalid(code, message))


def _split_thinking(text: str) -> tuple[str, str]:
    """A template may supply the opening tag, so only the closing one is sure to appear."""
    if text.lstrip().startswith("{"):  # any tag is then inside the call's own text
        return text, ""
    tags = list(_THINK_TAG.finditer(text))
    if closing := [tag for tag in tags if tag[1]]:
        start = 0 if tags[0][1] else tags[0].start()
        return text[:start] + text[closing[-1].end() :], text[start : closing[-1].start()]
    return (text[: tags[0].start()], text[tags[0].end() :]) if tags else (text, "")


def _calls(text: str) -> Iterator[Proposal]:
    at = 0
    for _ in range(_MAX_OBJECTS):
        if not (start := _OBJECT_START.search(text, at)):
            return
        if (end := _end_of_object(text, start.start())) is None:
            if re.search(r"tool|name", text[start.start() : start.start() + 40]):
                raise _CutOff
            at = start.end()
            continue
        at = end
        if proposal := _as_call(_load(text[start.start() : end])):
            yield proposal


def _end_of_object(text: str, start: int) -> int | None:
    depth = 0
    for piece in _PIECES.finditer(text, start):
        depth += (piece[0] in "{[") - (piece[0] in "}]")
        if depth == 0:
            return piece.end()
        if depth > MAX_DEPTH:
            return None
    return None


def _load(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        if len(text) > _MAX_REPAIRED:
            return None
    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):
        return None


def _as_call(data: Any) -> Proposal | None:
    if isinstance(data, list):
        return next(filter(None, map(_as_call, data)), None)
    if not isinstance(data, dict):
        return None
    key = next((key for key in _NAME_KEYS if isinstance(data.get(key), str)), None)
    if key is None:  # wrapped, as in {"call": {...}} or {"function": {...}}
        return next(filter(None, map(_as_call, data.values())), None)
    for arguments in _ARGUMENT_KEYS:
        if arguments in data:
            return Proposal(data[key].strip(), _arguments(data[arguments]), "model")
    if key == "name":  # any object may have a name
        return None
    return Proposal(data[key].strip(), {name: value for name, value in data.items() if name != key}, "model")


def _arguments(given: Any) -> Any:
    if isinstance(given, str) and given.strip().startswith('"'):  # encoded twice
        given = _load(given)
    if not isinstance(given, str):
        return {} if given is None else given
    text = given.strip()
    if not text.startswith("{"):
        return text if text not in ("", "null") else {}
    if (end := _end_of_object(text, 0)) is None:
        raise _CutOff
    return _load(text[:end])
