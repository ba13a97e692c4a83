"""The time to the last frame's picture."""
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from long_trace import write_long_trace
from measure import BenchmarkError, Section, at_least, factor, milliseconds, note, race, table
from workbench import CALL_BOUND_TRACE, Workbench, frame_seconds

# The peers leave out the samples of a GLFW window. With them, retrace would do other work and give other pixels.
AS_THE_PEERS = "--eglretrace-windows"


@dataclass
class Result:
    name: str
    share_run: float
    floor: float
    seconds: dict[str, float]

    def ratios(self) -> list[float]:
        return [self.seconds[peer] / self.seconds[ours]
                for peer, ours in (("eglretrace", "fast"), ("piglit", "fast"), ("eglretrace", "full"))]

    def row(self) -> list[str]:
        return [self.name, f"{self.share_run:.0%}", milliseconds(self.floor), *map(milliseconds, self.seconds.values()),
                *map(factor, self.ratios())]


def race_to_the_picture(bench: Workbench, trace: Path, driver_start: float) -> Result:
    note(f"replay: {trace.stem}")
    floor = driver_start + frame_seconds(trace)  # This replays in full, and so fills the driver's shader cache.
    account = bench.account(trace, AS_THE_PEERS, "--fast-forward")
    call, checksum = account["picture"]["call"], bench.checksum()
    seconds = race({"fast": partial(bench.replay, trace, AS_THE_PEERS, "--fast-forward"),
                    "full": partial(bench.replay, trace, AS_THE_PEERS),
                    "eglretrace": partial(bench.eglretrace, trace, call),
                    "piglit": partial(bench.piglit, trace, checksum)}, bench.rounds)
    if not checksum == bench.checksum() == bench.checksum(f"eglretrace-{call:010}.png"):
        raise BenchmarkError(f"{trace.stem}: the fast-forward, the full replay and eglretrace differ at call {call}")
    return Result(trace.stem, account["calls_run"] / (account["calls_run"] + account["calls_left_out"]), floor, seconds)


def replay(bench: Workbench) -> Section:
    empty = write_long_trace(bench.folder / "empty.trace", frames=1, draws=0)
    driver_start = race({"empty": partial(bench.replay, empty)}, bench.rounds)["empty"]
    results = [race_to_the_picture(bench, trace, driver_start) for trace in bench.ten_traces()]
    means = [geometric_mean(ratios) for ratios in zip(*(result.ratios() for result in results))]
    rows = [result.row() for result in results] + [["**geometric mean**", *[""] * 6, *map(factor, means)]]
    targets = [at_least("`retrace replay --fast-forward`, plan not cached", "eglretrace", means[0], 6),
               at_least("the same", "piglit's replayer", means[1], 8),
               at_least("`retrace replay`, in full", "eglretrace", means[2], 1),
               at_least("the same, on its worst trace", "eglretrace", min(each.ratios()[2] for each in results), 0.9)]
    if bench.chosen([CALL_BOUND_TRACE]):
        call_bound = race_to_the_picture(bench, bench.trace(CALL_BOUND_TRACE), driver_start)
        rows.append(call_bound.row())
        targets.append(at_least(f"the same, on {CALL_BOUND_TRACE}", "eglretrace", call_bound.ratios()[2], 1.5))
    return Section("Replay to the last frame", table(
        ["Trace", "Calls run", "Floor", "Fast-forward", "Full replay", "eglretrace", "piglit", "eglretrace / fast",
         "piglit / fast", "eglretrace / full"], rows), targets)
