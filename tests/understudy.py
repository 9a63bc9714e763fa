"""A stand-in for a model that knows each actor's script, and takes its cues from the prompt alone."""

import collections

from model_service import Call


def _unrolled(steps):
    for step in steps:
        yield from _unrolled(step.do * step.repeat) if step.repeat else [step]


def _is_cued(cue, prompt):
    held = prompt.partition("You hold: ")[2].partition("\n")[0]
    return (
        (not cue.offer or f"{cue.offer.source} offers you" in prompt)
        and (not cue.heard or f"{cue.heard.speaker} said to you" in prompt)
        and (not cue.has or cue.has.item in held)
    )


class Understudy:
    def __init__(self, scenario):
        roles = {name: role for name, role in scenario.actors.items() if role.goal}
        self._todo = {name: collections.deque(_unrolled(role.script)) for name, role in roles.items()}
        self._last = {}
        self.not_offered = []
        """Calls that a real model could not have made."""

    def __call__(self, seen):
        name, todo = seen.actor, self._todo[seen.actor]
        if "(spoken_to)" in seen.prompt:
            return self._last[name]
        if "You have offered" in seen.prompt:
            return Call("idle")
        while todo and todo[0].wait_for:
            if not _is_cued(todo[0].wait_for, seen.prompt):
                return Call("idle")
            todo.popleft()
        call = self._last[name] = Call(*todo.popleft().call()) if todo else Call("finish")
        offered = {
            tool["function"]["name"]: tool["function"]["parameters"]["properties"] for tool in seen.body["tools"]
        }
        if call.name not in offered or call.arguments.keys() - offered[call.name].keys():
            self.not_offered.append((name, call))
        return call
