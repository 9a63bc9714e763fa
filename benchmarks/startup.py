"""How long --help takes, beside a Python that does nothing. Usage: startup.py [RUNS]

Processor time stands in for the clock on a busy machine. Windows does not report it.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from craftlab.cli.app import GROUPS

BUDGET_SECONDS = 0.3
HELP = "craftlab --help"


def timed(arguments: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """By the clock, and of the processor."""
    began, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


def main(runs: int) -> int:
    commands = {"python -c pass": ["-c", "pass"], HELP: ["-m", "craftlab", "--help"]}
    commands |= {f"craftlab {group} --help": ["-m", "craftlab", group, "--help"] for group in GROUPS}
    with tempfile.TemporaryDirectory() as compiled:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": compiled, "PYTHONDONTWRITEBYTECODE": ""}
        # The first round compiles, as installing does.
        _, *rounds = [{name: timed(it, environment) for name, it in commands.items()} for _ in range(runs + 1)]
    print(f"{'':26}{'clock (median)':>16}{'processor (mean)':>18}")
    quickest = {}
    for name in commands:
        clocks, processors = zip(*(it[name] for it in rounds), strict=True)
        clock, processor = statistics.median(clocks), statistics.mean(processors)  # it is counted in steps of 10 ms
        quickest[name] = min(clock, processor or clock)
        print(f"{name:26}{clock * 1000:13.0f} ms{processor * 1000:15.0f} ms")
    print(f"{HELP} / budget: {quickest[HELP] / BUDGET_SECONDS:.2f}")
    return int(max(quickest.values()) >= BUDGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
