"""SmolLM2-135M-Instruct plays `conversation` in seeded runs. Needs llama-server. Usage: small_model.py [RUNS [OUT]]"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import smollm

VALID_TARGET = 0.95
PASS_TARGET = 0.8


def main(runs: str = "10", out: str | None = None) -> int:
    with smollm.serving(threads=2) as url, tempfile.TemporaryDirectory() as scratch:
        options = ["--model", f"openai:{smollm.NAME}", "--base-url", url, "--repeats", runs, "--out", out or scratch]
        command = [sys.executable, "-m", "craftlab", "npc", "eval", "conversation", *options, "--json"]
        [score] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["results"]
    valid = 1 - score["invalid_rate"]
    print(f"valid calls: {valid:.1%} of {score['model_calls']} ({valid / VALID_TARGET:.2f} of the target)")
    print(f"passed: {score['passed']} of {score['runs']} ({score['pass_rate'] / PASS_TARGET:.2f} of the target)")
    print(f"tools: {', '.join(f'{name} {count}' for name, count in score['tools'].items())}")
    print(
        f"tokens a call: {score['tokens'] / score['model_calls']:.0f}; median latency {score['median_latency']:.1f} s"
    )
    return 0 if valid >= VALID_TARGET and score["pass_rate"] >= PASS_TARGET else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
