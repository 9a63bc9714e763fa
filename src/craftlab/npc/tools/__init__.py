"""The tools. A new one is a declaration in one of these modules and one entry here."""

from craftlab.npc.tools import items, mind, moving, talking
from craftlab.npc.tools.base import Tool

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for tool in (
        mind.observe,
        moving.move_to,
        moving.look_at_actor,
        talking.say,
        talking.reply_to,
        mind.wait,
        mind.remember,
        items.drop_item,
        items.pick_up,
        items.give_item,
        mind.finish,
    )
}
