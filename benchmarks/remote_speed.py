"""What a remote adds to a row, and how fast a trace gets there, through an sshd on loopback."""
import shlex
import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from long_trace import write_long_trace
from measure import BenchmarkError, Run, Section, Target, at_least, milliseconds, run, table
from support.sshd import running_sshd  # type: ignore[import]
from workbench import PROGRAMS, Workbench

FRAMES = 500
EARLY_CALL = 30
MOST_ADDED_SECONDS = 0.05


def medians(contestants: dict[str, Callable[[], Run]], rounds: int) -> dict[str, float]:
    """The figures are small differences of large times, so each contestant runs often, and all in turn."""
    times = [{name: contestant().seconds for name, contestant in contestants.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in times) for name in contestants}


def measure_through(ssh: list[str], folder: Path, rounds: int) -> Section:
    there = folder / "device"
    remote = ["--remote", shlex.join([*ssh, "env", f"RETRACE_CACHE_DIR={there}", str(PROGRAMS / "retrace-worker")])]
    small = write_long_trace(folder / "small.trace", frames=2, draws=1)
    large = write_long_trace(folder / "large.trace", FRAMES)

    def replay(trace: Path, *options: object) -> Run:
        return run([PROGRAMS / "retrace", "replay", trace, "-o", folder / "out.png", *options],
                   {"RETRACE_CACHE_DIR": folder / "cache"})

    def first_transfer() -> Run:
        """With empty caches on both sides. The replay stops at the start of the trace."""
        for cache in there, folder / "cache":
            shutil.rmtree(cache, ignore_errors=True)
        return replay(large, "--size", "256x256", "--call", EARLY_CALL, *remote)

    def cat() -> Run:
        (folder / "copy").unlink(missing_ok=True)
        return run(["sh", "-c", 'exec "$@" <"$0"', large, *ssh, f"cat >{folder}/copy"])

    replay(small, *remote)
    row = medians({"local": lambda: replay(small), "remote": lambda: replay(small, *remote),
                   "start": lambda: run([*ssh, "-n", "true"])}, rounds * 7)
    sent = medians({"first": first_transfer, "cat": cat}, rounds * 2)
    added = row["remote"] - row["local"] - row["start"]
    ours, cats = sent["first"] - row["remote"], sent["cat"] - row["start"]
    megabytes = large.stat().st_size / 1e6
    figures = [["A row here", milliseconds(row["local"])],
               ["The same through ssh, with its trace already there", milliseconds(row["remote"])],
               ["`ssh true`", milliseconds(row["start"])],
               [f"A first transfer of {megabytes:.0f} MB, with its hashing, less that row",
                f"{megabytes / ours:.0f} MB/s"],
               ["`cat` of that file through ssh into a file, less `ssh true`", f"{megabytes / cats:.0f} MB/s"]]
    return Section("A remote, through ssh on loopback", table(["What", "Measured"], figures), [
        Target("What a remote adds to a row", "the command's own start", milliseconds(added),
               f"at most {milliseconds(MOST_ADDED_SECONDS)}", added <= MOST_ADDED_SECONDS),
        at_least("A first transfer to a remote", "`cat` through the command", cats / ours, 0.5)])


def remote(bench: Workbench) -> Section:
    try:
        with tempfile.TemporaryDirectory(dir=bench.folder) as folder, running_sshd(Path(folder)) as ssh:
            return measure_through(shlex.split(ssh), Path(folder), bench.rounds)
    except OSError as error:
        raise BenchmarkError(f"{error}; run `scripts/setup peers`") from None
