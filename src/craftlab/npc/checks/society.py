"""Checks on trades, on how news has spread, and on where every item went."""

import collections
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from craftlab.core.errors import many, shown
from craftlab.npc.checks.base import UNREAD, Events, FinalRule, Finding, Rule, mentions, nth
from craftlab.npc.events import Heard, Ready, Snapshot, Tallied, Traded
from craftlab.npc.names import ActorName, Count, ItemName, PersonName, Text, listed
from craftlab.npc.wording import in_words

Stock = collections.Counter[str]


class TradedRule(Rule):
    """A trade was completed: both inventories showed both handoffs."""

    between: Annotated[list[PersonName], BeforeValidator(listed), Field(min_length=1, max_length=2)]
    """Two people, or one with anyone."""
    item: ItemName | None = None
    """It went one way or the other."""
    count: Count = 1
    """At least so many of the item in one trade."""
    times: int = Field(1, ge=1)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if len(set(self.between)) < len(self.between):
            raise ValueError('"between" names the same person twice.')
        if self.count > 1 and not self.item:
            raise ValueError('"count" needs "item". For a number of trades, write "times".')
        return self

    def find(self, events: Events) -> Finding:
        trades = [
            event
            for event in events
            if isinstance(event, Traded)
            and event.offer.state == "completed"
            and {event.offer.source, event.offer.target} >= set(self.between)
            and any(self.item in (None, leg.item) and leg.count >= self.count for leg in event.legs)
        ]
        goods = f" {self.count} {self.item}" if self.item else ""
        return nth(trades, self.times, f"{' and '.join(self.between)} traded{goods}")


class KnowsRule(Rule):
    """A text has reached the actor in a line that it heard."""

    actor: ActorName
    fact: Text
    """Case is ignored."""
    origin: PersonName | None = Field(None, alias="from")
    """Each teller along the way had heard it, back to this one."""

    @model_validator(mode="after")
    def _from_another(self) -> Self:
        if self.origin == self.actor:
            raise ValueError('"from" must be someone other than the actor, whose own words do not count.')
        return self

    def find(self, events: Events) -> Finding:
        chains: dict[str, list[str]] = {self.origin: [self.origin]} if self.origin else {}
        stranger = None
        for line in events:
            if not (isinstance(line, Heard) and line.actor != line.speaker and mentions(line.text, self.fact)):
                continue
            if self.origin and line.speaker not in chains:
                stranger = line.speaker if line.actor == self.actor else stranger
                continue
            chain = [*chains.get(line.speaker, [line.speaker]), line.actor]
            if line.actor not in chains or chains[line.actor][0] == self.actor:  # the actor's own words may come back
                chains[line.actor] = chain
            if line.actor == self.actor and chain[0] != self.actor:
                return Finding(line.seq, f"{shown(self.fact)} reached {self.actor}: {' to '.join(chain)}")
        if stranger:
            why = f"only from {stranger}, whom it had not reached from {self.origin}"
            return Finding(None, f"{self.actor} heard {shown(self.fact)} {why}")
        return nth([], 1, f"{shown(self.fact)} reached {self.actor}" + (f" from {self.origin}" if self.origin else ""))


class AccountedRule(FinalRule):
    """At the end, every item that the actors began with, made or used is where the record says."""

    lying: bool = False
    """Whether items may be left on the ground."""

    @classmethod
    def shorthand(cls, data: Any) -> Any:
        return {} if str(data).lower() == "true" else data

    def find(self, events: Events) -> Finding:
        ready = next((event for event in events if isinstance(event, Ready)), None)
        end = next((event for event in reversed(events) if isinstance(event, Snapshot)), None)
        if not end:
            return Finding(None, UNREAD)
        if not ready:
            return Finding(None, "accounted needs the whole run, so it cannot follow anything in in_order")
        tallies = [event for event in events if isinstance(event, Tallied)]
        trades = [event for event in events if isinstance(event, Traded)]
        began, made = _sum(*ready.holdings.values()), _sum(*(tally.made for tally in tallies))
        used = _sum(*(tally.used for tally in tallies))
        held = _sum(*(Stock(state.inventory) + Stock(state.worn) for state in end.actors.values()))
        problems = [
            f"{item}: {began[item]} at the start + {made[item]} made - {used[item]} used, but "
            f"{held[item]} held + {end.lying.get(item, 0)} lying"
            for item in sorted({*began, *made, *used, *held, *end.lying})
            if began[item] + made[item] - used[item] != held[item] + end.lying.get(item, 0)
        ]
        problems += [*_chest_problems(ready, tallies, end), *_ledger_problems(trades)]
        if not (verdict := self.judge(end))[0]:
            problems.append(verdict[1])
        if problems:
            return Finding(None, "; ".join(problems))
        books = [many(len(it), noun) for noun, it in (("chest", ready.chests), ("trade", trades))]
        return Finding(
            end.seq,
            f"{began.total()} items at the start + {made.total()} made - {used.total()} used = {held.total()} held"
            f" + {sum(end.lying.values())} lying; {' and '.join(books)} add up",
        )

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        return self.lying or not snapshot.lying, f"{in_words(dict(sorted(snapshot.lying.items())))} left lying"


def _sum(*stocks: Mapping[str, int]) -> Stock:
    return sum(map(Stock, stocks), Stock())


def _chest_problems(ready: Ready, tallies: list[Tallied], end: Snapshot) -> Iterator[str]:
    for chest in ready.chests:
        found = next((state.items for state in end.chests if state.at == chest.at), None)
        if found is None:
            yield f"the chest at {list(chest.at)} is gone"
            continue
        moves = [tally for tally in tallies if tally.how == "chest" and tally.at == chest.at]
        had, taken = _sum(chest.items or {}, *(move.used for move in moves)), _sum(*(move.made for move in moves))
        for item in sorted({*had, *taken, *found}):
            if (due := had[item] - taken[item]) != found.get(item, 0):
                yield f"the chest at {list(chest.at)} holds {found.get(item, 0)} {item}, not {due}"


def _ledger_problems(trades: list[Traded]) -> Iterator[str]:
    for trade in trades:
        for leg in trade.legs:
            if not leg.adds_up or (trade.offer.state == "completed" and not leg.delivered):
                yield f"trade {trade.offer.id} does not add up ({leg.whereabouts})"
