"""Finding the call in a model's reply. Sloppy syntax is forgiven; a call that was cut off is never completed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import json_repair

from craftlab.npc.models.exchange import Reply
from craftlab.npc.providers.base import MAX_DEPTH, Proposal
from craftlab.npc.results import invalid
from craftlab.npc.tools import TOOLS

MAX_TEXT = 64_000
MAX_OBJECTS = 100
MAX_REPAIRED, MAX_REPAIRED_PARENTHESES = 8000, 100
"""json_repair reads on to the end for each parenthesis."""
_FORM = 'Answer with exactly one call: {"tool": NAME, "args": {...}}.'

_THINK_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|\w+\s*:)""")
# A single-quoted string ends only at a quote that is followed by punctuation, so that it can hold an apostrophe.
_PIECES = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.|'(?!\s*(?:[,:}\]]|$)))*+'?|[{}\[\]]""", re.DOTALL)
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"')
_REQUOTED = {"\\'": "'", '"': '\\"'}
_NAME_KEYS = ("tool", "tool_name", "name", "action")
_ARGUMENT_KEYS = ("args", "arguments", "parameters", "input")


class _CutOff(Exception):
    pass


class _Found(NamedTuple):
    start: int
    end: int
    call: Proposal | None
    """None if it was cut off."""


def read_call(reply: Reply) -> Proposal:
    """The call, or a proposal whose `problem` tells the model what to fix."""
    if max(len(reply.text), len(reply.thinking), *(len(call.arguments) for call in reply.calls), 0) > MAX_TEXT:
        return _problem("reply_too_long", f"Your reply was over {MAX_TEXT:,} characters. {_FORM}")
    try:
        for call in reply.calls[:1]:
            return Proposal(call.name.rpartition(".")[2], _arguments(call.arguments), "model")
        for found in _in_order_of_intent(reply):
            if found.call is None:
                raise _CutOff
            return found.call
    except _CutOff:
        return _problem("cut_off", f"Your JSON stopped before its end, or is nested too deeply. Keep it short. {_FORM}")
    return _problem("no_call", f"Your reply {'held no call' if reply.text.strip() else 'was empty'}. {_FORM}")


def _problem(code: str, message: str) -> Proposal:
    return Proposal("", {}, "model", invalid(code, message))


def _in_order_of_intent(reply: Reply) -> list[_Found]:
    """Fenced calls, then others outside the reasoning, then the reasoning's from the last back; known tools first."""
    text, found = reply.text, list(_calls(reply.text))
    for call in found:  # markup inside a call's own text is only text
        text = text[: call.start] + " " * (call.end - call.start) + text[call.end :]
    tags = list(_THINK_TAG.finditer(text))
    # A template may supply the opening tag, and a reply may stop before the closing one.
    first = len(text) if not tags else 0 if tags[0][1] else tags[0].start()
    last = tags[-1].end() if tags and tags[-1][1] else len(text)
    spoken = [call for call in found if not first <= call.start < last]
    drafts = [*_calls(reply.thinking), *(call for call in found if first <= call.start < last)]
    # Reasoning weighs calls that it then rejects, so one counts only if the model said nothing else and got to the end.
    trails_off = found and tags and not tags[-1][1] and text[found[-1].end :].strip()
    if reply.cut_short or trails_off or (text[:first] + text[last:]).strip():
        drafts = []
    ranked = sorted(spoken, key=lambda call: text.count("```", 0, call.start) % 2 == 0) + drafts[::-1]
    return sorted(ranked, key=lambda found: bool(found.call and found.call.tool not in TOOLS))


def _calls(text: str) -> Iterator[_Found]:
    at, unclosed = 0, len(text)
    for _ in range(MAX_OBJECTS):
        if not (start := _OBJECT_START.search(text, at)):
            return
        end = _end_of_object(text, start.start())
        at = end or start.end()
        if end is None:
            unclosed = min(unclosed, start.start())
            if re.search(r"tool|name", text[start.start() : start.start() + 40]):
                yield _Found(start.start(), at, None)
            continue
        try:
            if proposal := _as_call(_load(text[start.start() : end])):
                # What an object that was cut off quotes in one of its strings is only text.
                quoted = any(it.start() < start.start() and end <= it.end() for it in _PIECES.finditer(text, unclosed))
                yield _Found(start.start(), end, None if quoted else proposal)
        except _CutOff:
            yield _Found(start.start(), end, None)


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
        if len(text) > MAX_REPAIRED or text.count("(") > MAX_REPAIRED_PARENTHESES:
            return None
    try:
        return json_repair.loads(_PIECES.sub(_double_quoted, text))
    except (ValueError, RecursionError):
        return None


def _double_quoted(piece: re.Match[str]) -> str:
    """json_repair would end a single-quoted string at its first apostrophe."""
    if not piece[0].startswith("'"):
        return piece[0]
    return '"' + _QUOTE_OR_ESCAPE.sub(lambda found: _REQUOTED.get(found[0], found[0]), piece[0][1:-1]) + '"'


def _as_call(data: Any) -> Proposal | None:
    if isinstance(data, list):
        return next(filter(None, map(_as_call, data)), None)
    if not isinstance(data, dict):
        return None
    key = next((key for key in _NAME_KEYS if isinstance(data.get(key), str)), None)
    if key is None or data[key] not in TOOLS:  # it may be wrapped, as in {"call": {...}} or {"function": {...}}
        inner = next(filter(None, map(_as_call, data.values())), None)
        if key is None or (inner and inner.tool in TOOLS):
            return inner
    for arguments in _ARGUMENT_KEYS:
        if arguments in data:
            return Proposal(data[key].strip(), _arguments(data[arguments]), "model")
    if key == "name":  # any object may have a name
        return None
    return Proposal(data[key].strip(), {name: value for name, value in data.items() if name != key}, "model")


def _arguments(given: Any) -> Any:
    if isinstance(given, str) and given.strip().startswith('"'):  # encoded twice
        try:
            given = json.JSONDecoder(strict=False).raw_decode(given.strip())[0]
        except ValueError:
            raise _CutOff from None
    if not isinstance(given, str):
        return {} if given is None else given
    text = given.strip()
    if not text.startswith("{"):
        return text if text not in ("", "null") else {}
    if (end := _end_of_object(text, 0)) is None:
        raise _CutOff
    return text if (loaded := _load(text[:end])) is None else loaded
