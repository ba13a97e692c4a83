"""Records piglit and glmark2, and compares retrace's pictures with eglretrace's, pixel for pixel.

Each trace is replayed by eglretrace's rules for windows and by retrace's own, so that a difference has one cause.
"""
import argparse
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from known_differences import known_difference, known_window_difference
from PIL import Image  # type: ignore[import]
from recordings import Program, glmark2_programs, piglit_programs, private_display, recording

ROOT = Path(__file__).resolve().parents[2]
MOST_DRAWS, MOST_SWAPS = 12, 8


@dataclass
class Outcome:
    equal_pictures: int = 0
    problems: list[str] = field(default_factory=list)
    window_problem: str = ""
    reference_failed: bool = False
    fast_forward_problem: str = ""


def run(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    # With this, malloc() gives zeros, and so pixels that a program never wrote are alike in both replayers.
    variables["MALLOC_PERTURB_"] = "255"
    return subprocess.run(["timeout", "300", *command], env={**os.environ, **variables}, capture_output=True,
                          text=True, errors="replace", check=False)


def spread(calls: list[int], most: int) -> set[int]:
    """At most so many of the calls, evenly spaced, with the first and the last."""
    return {calls[round(step * (len(calls) - 1) / (most - 1))] for step in range(most)} if calls else set()


def calls_to_compare(trace: Path) -> list[int]:
    """Swaps, draws, and the last GL call, so that a program without either is replayed to its end too."""
    def listed(*options: str) -> list[tuple[int, str]]:
        text = run("apitrace", "dump", "--multiline=no", "--arg-names=no", *options, trace).stdout
        return [(int(number), name) for number, name in re.findall(r"^(\d+) (\w+)\(", text, re.MULTILINE)]

    renders = listed("--calls=*/draw,*/frame")
    swaps = [number for number, name in renders if "SwapBuffers" in name]
    draws = [number for number, name in renders if "SwapBuffers" not in name]
    last = [number for number, name in listed() if re.match("gl[A-WYZ]", name)][-1:]
    return sorted(spread(swaps, MOST_SWAPS) | spread(draws, MOST_DRAWS) | set(last))


def pixels(file: Path) -> tuple[tuple[int, int], bytes]:
    with Image.open(file) as picture:
        return picture.size, picture.convert("RGB").tobytes()


def replay_ours(retrace: Path, trace: Path, calls: list[int], pictures: Path, *options: str) -> str:
    """Returns the complaint, if any. A call at which there is nothing to see is taken out of `calls`."""
    while calls:
        done = run(retrace, "replay", trace, "--json", "-o", pictures, *options, *[f"--call={call}" for call in calls])
        if done.returncode == 0:
            break
        message: str = json.loads(done.stdout)["message"] if done.stdout else done.stderr
        blank = re.search(r"call (\d+)\b.*there is no picture", message)
        if not blank or int(blank[1]) not in calls:
            return message.replace(f"{trace}: ", "")
        calls.remove(int(blank[1]))
    return ""


def replay_theirs(trace: Path, calls: list[int], folder: Path) -> bool:
    """With --singlethread all traced threads share one current context, so that is only the second choice."""
    options = ["--headless", "--benchmark", f"--snapshot={','.join(map(str, calls))}",
               f"--snapshot-prefix={folder}/theirs.", str(trace)]
    return any(run("eglretrace", *each, WAFFLE_PLATFORM="surfaceless_egl").returncode == 0
               for each in (options, ["--singlethread", *options]))


def compare(retrace: Path, trace: Path, folder: Path) -> Outcome:
    """Where pictures differ, all are left in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    calls = calls_to_compare(trace)
    outcome = Outcome(reference_failed=not replay_theirs(trace, calls, folder))
    if complaint := replay_ours(retrace, trace, calls, folder / "alike.{call}.png", "--eglretrace-windows"):
        outcome.problems.append(complaint)
        return outcome
    alike = {call: pixels(folder / f"alike.{call}.png") for call in calls}
    theirs = {call: pixels(file) for call in calls if (file := folder / f"theirs.{call:010}.png").exists()}
    differing = [call for call in theirs if theirs[call] != alike[call]]
    outcome.equal_pictures = len(theirs) - len(differing)
    if differing:
        outcome.problems.append(f"the pictures differ at calls {differing}")

    outcome.window_problem = replay_ours(retrace, trace, calls, folder / "full.{call}.png")
    if outcome.window_problem:
        return outcome
    ours = {call: pixels(folder / f"full.{call}.png") for call in calls}
    if changed := [call for call in calls if ours[call] != alike[call]]:
        outcome.window_problem = f"by retrace's rules for windows, the pictures differ at calls {changed}"

    # Each further target keeps more calls alive, so few make the harder test.
    last = calls[-2:]
    complaint = replay_ours(retrace, trace, last, folder / "fast.{call}.png", "--fast-forward")
    outcome.fast_forward_problem = complaint or next(
        (f"the picture differs at call {call}" for call in last if pixels(folder / f"fast.{call}.png") != ours[call]),
        "")
    if not differing and not changed and not outcome.fast_forward_problem:
        shutil.rmtree(folder)
    return outcome


def recordings(folder: Path, piglit_count: int) -> Iterator[tuple[Program, Path]]:
    folder.mkdir(parents=True, exist_ok=True)
    with private_display() as display:
        recorded = ((program, recording(program, folder, display)) for program in piglit_programs())
        yield from itertools.islice(((program, trace) for program, trace in recorded if trace), piglit_count)
        for program in glmark2_programs():
            trace = recording(program, folder, display)
            if trace is None:
                raise SystemExit(f"{program.name} cannot be recorded")
            yield program, trace


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/differential", description=__doc__)
    parser.add_argument("--piglit", type=int, default=800, metavar="N", help="how many piglit tests (default: 800)")
    parser.add_argument("--only", action="append", metavar="GLOB", help="compare only the programs of this name")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "differential",
                        help="keeps the recordings, and the pictures that differ")
    parser.add_argument("--retrace", type=Path, default=ROOT / "build" / "bin" / "retrace")
    arguments = parser.parse_args()

    folder = arguments.folder.resolve()
    tally: Counter[str] = Counter()
    for program, trace in recordings(folder / "traces", arguments.piglit):
        if not any(fnmatch(program.name, pattern) for pattern in arguments.only or ["*"]):
            continue
        outcome = compare(arguments.retrace, trace, folder / "pictures" / trace.stem)
        reason = known_difference(program.name)
        verdict = "equal" if not outcome.problems else "explained" if reason else "UNEXPLAINED"
        fast_forward_differs = bool(outcome.fast_forward_problem) and not reason
        tally.update({f"{program.suite} traces": 1, f"traces {verdict}": 1, "pictures equal": outcome.equal_pictures,
                      "traces on which eglretrace fails": outcome.reference_failed,
                      "traces that fast-forward changes": fast_forward_differs})
        if outcome.window_problem:
            window_reason = known_window_difference(program.name) or reason
            word = "explained" if window_reason else "UNEXPLAINED"
            tally[f"traces that the rules for windows change, {word}"] += 1
            print(f"{word}: {program.name}: {outcome.window_problem}", window_reason and f"({window_reason})",
                  flush=True)
        if fast_forward_differs:
            print(f"FAST-FORWARD: {program.name}: {outcome.fast_forward_problem}", flush=True)
        for problem in outcome.problems:
            print(f"{verdict}: {program.name}: {problem}", reason and f"({reason})",
                  "(eglretrace fails)" if outcome.reference_failed else "", flush=True)
    for what, count in sorted(tally.items()):
        print(f"{count:6} {what}")
    faults = sum(count for what, count in tally.items() if "UNEXPLAINED" in what or "fast-forward" in what)
    return 1 if faults or not tally["pictures equal"] else 0


if __name__ == "__main__":
    sys.exit(main())
