"""What the league's page shows."""

from dataclasses import dataclass

from craftlab.core.errors import InputError
from craftlab.core.records import read_record
from craftlab.dashboard.folders import LEAGUE, Run
from craftlab.learning.checkpoints import INFO, Checkpoint, Score
from craftlab.learning.league import Champion, League


@dataclass(frozen=True)
class Standing:
    champion: Champion
    won_by: Score | None
    """Its score against the champion that it replaced."""
    defences: int
    checkpoint: Checkpoint | None
    problem: str


@dataclass(frozen=True)
class LeagueView:
    league: League
    standings: list[Standing]
    """The newest first."""
    lineage: list[Standing]
    """From the first champion to the current one, each the one that the next beat."""


def league_view(run: Run) -> LeagueView:
    league = read_record(run.file(LEAGUE), League)
    standings = {champion.generation: _standing(run, league, champion) for champion in league.champions}
    lineage = [standings[league.current]]
    while (beaten := lineage[0].champion.replaced) and 0 < beaten < lineage[0].champion.generation:
        lineage.insert(0, standings[beaten])
    return LeagueView(league, list(reversed(standings.values())), lineage)


def _standing(run: Run, league: League, champion: Champion) -> Standing:
    won = [it for it in league.reports if it.verdict == "promoted" and it.challenger.id == champion.id]
    won_by = next((it.against_incumbent for it in reversed(won) if it.started <= champion.since), None)
    defences = sum(
        it.incumbent.id == champion.id and it.verdict not in ("promoted", "unfinished") for it in league.reports
    )
    checkpoint, problem = None, ""
    if ":" not in champion.id:
        try:
            checkpoint = read_record(run.file(f"policies/{champion.id}/{INFO}"), Checkpoint)
        except (InputError, OSError) as error:
            problem = run.explain(error)
    return Standing(champion, won_by, defences, checkpoint, problem)
