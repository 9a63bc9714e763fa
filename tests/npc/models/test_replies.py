import json
import time

import pytest

from craftlab.npc.models.exchange import NativeCall, Reply
from craftlab.npc.models.replies import read_call

CALL = '{"tool": "say", "args": {"text": "It\'s {fine}"}}'
OTHER = '{"tool": "finish", "args": {}}'


@pytest.mark.parametrize(
    "text",
    [
        CALL,
        f"```json\n{CALL}\n```",
        f"I could send {OTHER}, but:\n```\n{CALL}\n```\nThat's that.",
        f'Sure! Here\'s my {{best}} guess, for {{"name": "Bram"}}: {CALL} Hope it helps.',
        f"<think>Maybe {OTHER}?</think>{CALL}",
        f"Maybe {OTHER}?</think>\n{CALL}",
        f"<think>Not {OTHER}, but {CALL}</think>",
        f"<THINKING>{CALL}",
        f"<tool_call>{CALL}</tool_call>",
        f"[{CALL}, {OTHER}]",
        "{'tool': 'say', 'args': {'text': 'It's {fine}'}}",
        "{'tool': 'say', 'args': {'text': \"It's {fine}\"}}",
        '{"tool": "say", "args": {"text": "It\'s {fine}",},}',
        '{tool: "say", args: {text: "It\'s {fine}"}}',
        json.dumps({"tool": "say", "args": json.dumps({"text": "It's {fine}"})}),
        json.dumps({"name": "say", "arguments": {"text": "It's {fine}"}}),
        json.dumps({"function": {"name": "say", "parameters": {"text": "It's {fine}"}}}),
        json.dumps({"tool": "say", "text": "It's {fine}"}),
        f'{{"call": {CALL}}}',
        f'{{"action": "greeting", "call": {CALL}}}',
        f'The format is {{"tool": NAME, "args": {{...}}}}. So: {CALL}',
    ],
)
def test_the_call_is_found(text):
    proposal = read_call(Reply(text=text))
    assert (proposal.problem, proposal.tool, proposal.args) == (None, "say", {"text": "It's {fine}"})


def test_a_call_in_separate_reasoning_counts_only_if_there_is_no_other():
    assert read_call(Reply(thinking=CALL)).tool == "say"
    assert read_call(Reply(thinking=CALL, text=OTHER)).tool == "finish"


@pytest.mark.parametrize("arguments", ['{"n": 1}', "{'n': 1,}", '"{\\"n\\": 1}"'])
def test_native_arguments_may_be_sloppy_too(arguments):
    assert read_call(Reply(text=OTHER, calls=[NativeCall(name="wait", arguments=arguments)])).args == {"n": 1}


@pytest.mark.parametrize("words", ["</think>", "```x```", '{"tool": "finish"}', '```{"tool": "finish"}```'])
def test_markup_inside_a_calls_own_text_is_only_text(words):
    call = json.dumps({"tool": "say", "args": {"text": words}})
    assert [read_call(Reply(text=before + call)).args for before in ("", "So: ")] == [{"text": words}] * 2


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply(), "no_call"),
        (Reply(text="I would rather chat."), "no_call"),
        (Reply(text=f"<think>maybe {OTHER} no, rather I should"), "no_call"),
        (Reply(text=f"<think>{OTHER} would be bad.</think>Hello Bram!"), "no_call"),
        (Reply(thinking=f"maybe {OTHER} or", cut_short=True), "no_call"),
        (Reply(text=CALL[:-1]), "cut_off"),
        (Reply(text=f"<think>{OTHER}</think>{CALL[:30]}"), "cut_off"),
        (Reply(calls=[NativeCall(name="say", arguments='{"text": "hel')]), "cut_off"),
        (Reply(text="x" * 70_000), "reply_too_long"),
    ],
)
def test_what_holds_no_call_says_what_to_fix(reply, code):
    problem = read_call(reply).problem
    assert (problem.status, problem.code) == ("invalid", code)
    assert '{"tool": NAME' in problem.message


@pytest.mark.parametrize("piece", ['{"a":', "{'", '{"a":[', "```", "<think>", "{a:1,}", "{'a' ", "\\"])
def test_hostile_replies_are_refused_quickly(piece):
    began = time.process_time()
    assert read_call(Reply(text=piece * (60_000 // len(piece)))).problem
    assert time.process_time() - began < 5
