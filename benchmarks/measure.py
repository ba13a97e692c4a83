"""Times whole processes, and formats the figures."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

Command = Sequence[object]


class BenchmarkError(Exception):
    """A program failed or is missing, so there is no figure."""


@dataclass
class Run:
    seconds: float
    peak_megabytes: float  # Of the largest process among the program and its children.
    output: str
    processor_seconds: float  # Of the program and its children, on all threads.


@dataclass
class Target:
    """One line of the summary."""
    what: str
    against: str
    measured: str
    goal: str
    is_met: bool


@dataclass
class Section:
    title: str
    table: str
    targets: list[Target]


def run(command: Command, environment: Mapping[str, object] | None = None) -> Run:
    words = [str(word) for word in command]
    variables = {**os.environ, **{name: str(value) for name, value in (environment or {}).items()}}
    with tempfile.TemporaryFile("w+", errors="replace") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(words, stdout=output, stderr=errors, env=variables)
        except OSError as error:
            raise BenchmarkError(f"cannot start {words[0]}: {error.strerror}; run `scripts/setup peers`") from None
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise BenchmarkError(f"{' '.join(words)} exited with {process.returncode}:\n{errors.read()[-2000:]}")
        return Run(seconds, usage.ru_maxrss / 1024, output.read(), usage.ru_utime + usage.ru_stime)


def race(contestants: Mapping[str, Callable[[], Run]], rounds: int,
         seconds_of: Callable[[Run], float] = lambda done: done.seconds) -> dict[str, float]:
    """The median seconds of each. They take turns, so that drift in the machine meets all alike."""
    enough_seconds, most_repeats = 0.3, 7
    samples: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, contestant in contestants.items():
            # Short runs scatter most and cost least, so they are repeated.
            times = [seconds_of(contestant())]
            while sum(times) < enough_seconds and len(times) < most_repeats:
                times.append(seconds_of(contestant()))
            samples[name] += times
    return {name: statistics.median(times) for name, times in samples.items()}


def at_least(what: str, against: str, ratio: float, goal: float) -> Target:
    return Target(what, against, factor(ratio), f"at least {goal:g}x", ratio >= goal)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.0995 else 0}f} ms"


def factor(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 3 else 1}f}x"


def table(head: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(head) - text_columns)
    lines: list[Sequence[object]] = [head, rule, *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
