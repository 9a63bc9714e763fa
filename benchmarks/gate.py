"""How often the league's gate promotes an equal challenger, and one that truly wins 60%, in real matches.

The challenger is the shipped champion. The equal incumbent is the same policy. The weaker one is that policy with
a leaning to `reposition`, adjusted until the challenger wins 60% of the matches.
"""

import statistics
import sys
from collections import Counter

from craftlab.combat.names import BUILT_IN, Intent
from craftlab.combat.settings import Settings
from craftlab.combat.tactics.network import get_weights
from craftlab.combat.tactics.planner import trained
from craftlab.core.intervals import wilson
from craftlab.learning import load_policy
from craftlab.learning.evaluation import evaluate
from craftlab.learning.league import SHIPPED
from craftlab.learning.policies import Policy
from craftlab.learning.promotion import judge, opened

TRIALS = 200
MOST_EQUAL, LEAST_BETTER = 0.05, 0.9


def leaning(policy, amount):
    weights = get_weights(policy.planner.network)
    weights["bias3"][Intent.REPOSITION] += amount
    return Policy("weakened", "weakened", trained(weights))


def weakened(policy, win_rate):
    low, high = 0, 16
    for round_number in range(9):
        middle = (low + high) / 2
        found = evaluate(policy, leaning(policy, middle), 1000 * 2 ** (round_number // 2), round_number, Settings())
        low, high = (middle, high) if found.win_rate < win_rate else (low, middle)
    return leaning(policy, (low + high) / 2)


def promotions(label, challenger, incumbent, first_attempt):
    truth = evaluate(challenger, incumbent, 40_000, 100, Settings())
    reports = [opened(first_attempt + trial, challenger, incumbent) for trial in range(TRIALS)]
    for report in reports:
        judge(report, challenger, incumbent, [load_policy(name) for name in BUILT_IN])
    verdicts = Counter(report.verdict for report in reports)
    print(f"{label}, which wins {truth.win_rate:.1%} and draws {truth.draws / truth.matches:.1%}: {dict(verdicts)}")
    print(f"  a median of {statistics.median(2 * sum(it.pairs) for it in reports):.0f} matches against the incumbent")
    return verdicts["promoted"]


def main():
    champion = load_policy(SHIPPED)
    equal = promotions("an equal challenger", champion, champion, 1)
    better = promotions("a better challenger", champion, weakened(champion, 0.6), 1 + TRIALS)
    print(f"promoted: equal {equal / TRIALS:.1%} (at most 5%), better {better / TRIALS:.1%} (at least 90%)")
    return int(wilson(equal, TRIALS)[0] > MOST_EQUAL or better < LEAST_BETTER * TRIALS)


if __name__ == "__main__":
    sys.exit(main())
