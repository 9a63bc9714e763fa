"""A condition as a scenario writes it: one rule, or others combined."""

from collections.abc import Iterator
from typing import Self, TypeVar

from pydantic import Field, model_validator

from craftlab.core.mistakes import Written
from craftlab.npc.checks.base import UNREAD, Events, FinalRule, Finding, Rule
from craftlab.npc.checks.conduct import (
    ApproachedRule,
    ConversedRule,
    CustomRule,
    DidRule,
    DiedRule,
    FacedRule,
    HeardRule,
    SawItemRule,
)
from craftlab.npc.checks.society import AccountedRule, KnowsRule, TradedRule
from craftlab.npc.checks.world import BlockRule, BuiltRule, HasRule, NearRule, StoredRule
from craftlab.npc.events import Snapshot

R = TypeVar("R")


class Condition(Written):
    """Exactly one of these."""

    heard: HeardRule | None = None
    conversed: ConversedRule | None = None
    did: DidRule | None = None
    approached: ApproachedRule | None = None
    faced: FacedRule | None = None
    saw_item: SawItemRule | None = None
    died: DiedRule | None = None
    traded: TradedRule | None = None
    knows: KnowsRule | None = None
    near: NearRule | None = None
    has: HasRule | None = None
    block: BlockRule | None = None
    built: BuiltRule | None = None
    stored: StoredRule | None = None
    accounted: AccountedRule | None = None
    custom: CustomRule | None = None
    in_order: "list[Condition] | None" = Field(None, min_length=1)
    """Each holds after the one before."""
    negated: "Condition | None" = Field(None, alias="not")

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("a condition has exactly one key, such as heard, near or has. For several, write a list.")
        at_the_end = [any(inner.rules(FinalRule)) for inner in self.in_order or ()]
        if at_the_end != sorted(at_the_end):
            raise ValueError("near, has and the like are read at the end, so nothing else can follow them in in_order.")
        return self

    def find(self, events: Events) -> Finding:
        if self.in_order:
            return _in_order(self.in_order, events)
        if self.negated:
            inner = self.negated.find(events)
            # What could not be read is not thereby false.
            unread = inner.why.endswith(UNREAD)
            if unread or not events:
                return Finding(None, inner.why)
            return (
                Finding(events[-1].seq, inner.why)
                if inner.at is None
                else Finding(None, f"{inner.why}, which must not be")
            )
        rule: Rule = getattr(self, next(iter(self.model_fields_set)))
        return rule.find(events)

    def rules(self, kind: type[R]) -> Iterator[R]:
        """Every rule of a kind, at any depth."""
        for inner in self.in_order or ([self.negated] if self.negated else []):
            yield from inner.rules(kind)
        yield from (rule for name in self.model_fields_set if isinstance(rule := getattr(self, name), kind))


def _in_order(conditions: list[Condition], events: Events) -> Finding:
    whys: list[str] = []
    at = None
    for condition in conditions:
        finding = condition.find(events)
        if finding.at is None:
            return Finding(None, f"after {whys[-1]}, {finding.why}" if whys else finding.why)
        whys.append(finding.why)
        if not condition.negated:
            # The end is one moment, about which several things can hold.
            events = [event for event in events if event.seq > finding.at or isinstance(event, Snapshot)]
        at = finding.at
    return Finding(at, ", then ".join(whys))


def judge(conditions: list[Condition], events: Events) -> tuple[bool, str]:
    return weigh([condition.find(events) for condition in conditions])


def weigh(findings: list[Finding]) -> tuple[bool, str]:
    """Whether all hold, and why: the reasons of those that fail, or else of all."""
    failures = [finding for finding in findings if finding.at is None]
    return not failures, "; ".join(finding.why for finding in failures or findings)
