"""How often `craftlab demo` passes, and how long it takes against its budget. Usage: demo.py [RUNS]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

BUDGET_SECONDS = 20


def main(runs: int) -> int:
    seconds, passed = [], 0
    with tempfile.TemporaryDirectory() as home:
        for number in range(runs + 1):
            began = time.monotonic()
            done = subprocess.run(
                [sys.executable, "-m", "craftlab", "demo"],
                env=os.environ | {"CRAFTLAB_HOME": home},
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode:
                print(done.stdout, done.stderr)
            if number:  # the first may install
                seconds.append(time.monotonic() - began)
                passed += done.returncode == 0
    slowest = max(seconds)
    print(f"passed {passed} of {runs}; median {statistics.median(seconds):.1f} s, slowest {slowest:.1f} s")
    print(f"slowest / budget: {slowest / BUDGET_SECONDS:.2f}")
    return 0 if passed == runs and slowest < BUDGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
