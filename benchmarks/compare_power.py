"""Shows on a busy machine how often `retrace compare` finds a slowdown of 10%, and how often it fails equal builds.

It needs the faulty layer, which scripts/test builds. RETRACE_BUILD names the build folder.
"""
import argparse
import collections
import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from workbench import PROGRAMS, SOURCE

LAYER = PROGRAMS.parent / "lib" / "libfault_layer.so"
CASES = ["falling-blocks", "moon-lander", "neon-racer", "title-menu"]


@contextlib.contextmanager
def busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def trial(case: str, percent: int, budget: float) -> dict[str, Any]:
    """The `speed` of one comparison."""
    with tempfile.TemporaryDirectory(prefix="retrace-benchmark-") as output:
        command = [PROGRAMS / "retrace", "compare", SOURCE / "fixtures" / "cases.yaml", "--case", case,
                   "--backend", "DirectGLES", "--lane", "monolith", "--library", LAYER, "--output", output,
                   "--time-budget", budget,
                   "--base-env", "RETRACE_FAULT=slow:0", "--new-env", f"RETRACE_FAULT=slow:{percent}"]
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
        files = Path(output).glob("*/*/result.json")
        speeds: list[dict[str, Any]] = [json.loads(file.read_text())["base"]["speed"] for file in files]
    if len(speeds) != 1 or not speeds[0] or done.returncode != (speeds[0]["verdict"] == "slower"):
        sys.exit(f"{case} was not timed:\n{done.stdout}{done.stderr}")
    return speeds[0]


def share_failed(percent: int, arguments: argparse.Namespace) -> float:
    """Also prints a line of the table."""
    trials: int = arguments.trials
    cases = itertools.islice(itertools.cycle(arguments.cases), trials)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        speeds = list(pool.map(lambda case: trial(case, percent, arguments.time_budget), cases))
    verdicts = collections.Counter(speed["verdict"] for speed in speeds)
    changes = [100 * statistics.geometric_mean(speed["rounds"]) - 100 for speed in speeds]
    print(f"| {percent}% | {trials} | {verdicts['slower']} | {verdicts['undecided']} | "
          f"{min(changes):+.1f}% to {max(changes):+.1f}% | "
          f"{statistics.median(len(speed['rounds']) for speed in speeds):g} |", flush=True)
    return verdicts["slower"] / trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="CASE", help="of fixtures/cases.yaml, taken in turn")
    parser.add_argument("--trials", type=int, default=20, metavar="N", help="comparisons of each kind (default: 20)")
    parser.add_argument("--busy", type=int, default=1, metavar="N", help="cores to keep busy meanwhile (default: 1)")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="comparisons at a time (default: 1)")
    parser.add_argument("--time-budget", type=float, default=60, metavar="SECONDS", help="of each (default: 60)")
    arguments = parser.parse_args()
    if min(arguments.trials, arguments.jobs) < 1:
        parser.error("--trials and --jobs must be at least 1")
    print("| Slowdown | Comparisons | Failed as slower | Undecided | Estimates | Median of the rounds |")
    print("|--:|--:|--:|--:|--:|--:|")
    with contextlib.ExitStack() as spinners:
        for _ in range(arguments.busy):
            spinners.enter_context(busy_core())
        found, false_alarms = (share_failed(percent, arguments) for percent in (10, 0))
    return 0 if found >= 0.9 and false_alarms <= 0.05 else 1


if __name__ == "__main__":
    sys.exit(main())
