"""The tools. A new one is a declaration in one of these modules and one entry here."""

from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator

from craftlab.core.errors import shown, suggest
from craftlab.npc.tools import conversing, giving, items, mind, moving, talking
from craftlab.npc.tools.base import Tool

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for tool in (
        mind.observe,
        talking.say,
        talking.reply_to,
        conversing.converse,
        conversing.approach_and_converse,
        moving.move_to,
        moving.look_at_actor,
        mind.wait,
        mind.remember,
        mind.recall,
        items.drop_item,
        items.pick_up,
        giving.give_item,
        mind.idle,
        mind.finish,
    )
}


def allowed_tools(names: Collection[str] | None) -> dict[str, Tool]:
    return {name: tool for name, tool in TOOLS.items() if names is None or name in names}


def _tool_name(name: str) -> str:
    if name not in TOOLS:
        raise ValueError(f"{shown(name)} is not a tool. {suggest(name, TOOLS)}")
    return name


ToolName = Annotated[str, AfterValidator(_tool_name)]

# Codes that the runtime, not one tool, gives.
_COMMON_CODES = (
    *("unknown_tool", "bad_arguments", "no_call", "cut_off", "reply_too_long", "repeated_call"),
    *("target_absent", "target_too_far", "told_to_stay"),
    *("interrupted", "disconnected", "body_lost", "body_error", "server_error", "not_delivered", "not_confirmed"),
    "model_unavailable",
)


def require_code(code: str, tools: Collection[Tool]) -> str:
    """A misspelt code would make a condition that can never hold, or under `not` never fail."""
    own = [known for tool in tools for known in (*tool.succeeds, *tool.blocks)]
    if code not in (*own, *_COMMON_CODES):
        whose = f"of {next(iter(tools)).name}" if len(tools) == 1 else "of any tool"
        raise ValueError(f"{shown(code)} is not a result code {whose}. {suggest(code, own)}")
    return code
