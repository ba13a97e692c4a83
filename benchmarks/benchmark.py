"""Measures retrace beside its peers and prints Markdown tables. Start it through scripts/benchmark."""
import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from default_speed import games
from image_speed import image
from large_suites import archives, manifests
from long_trace import growth, write_long_trace
from measure import BenchmarkError, Section, table
from remote_speed import remote
from replay_speed import replay
from server_speed import server
from workbench import SOURCE, Workbench

PARTS = {"games": games, "replay": replay, "image": image, "long": growth, "server": server, "manifest": manifests,
         "archive": archives, "remote": remote}
MANUAL = SOURCE / "docs" / "performance.md"
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


def describe_machine(bench: Workbench) -> str:
    processor = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    driver = bench.account(write_long_trace(bench.folder / "empty.trace", frames=1, draws=0))["driver"]
    return (f"Measured on {len(os.sched_getaffinity(0))} cores of {processor[1] if processor else os.uname().machine}, "
            f"with {driver['renderer']}, {driver['version']}.")


def markdown(machine: str, sections: list[Section]) -> str:
    summary = table(["What", "Against", "Measured", "Target", "Met"],
                    [[each.what, each.against, each.measured, each.goal, "yes" if each.is_met else "**no**"]
                     for section in sections for each in section.targets], text_columns=2)
    return "\n\n".join([machine, summary, *(f"### {each.title}\n\n{each.table}" for each in sections)]) + "\n"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description="Measures retrace beside its peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="rounds for each median (default: 3)")
    parser.add_argument("--trace", default="*", metavar="GLOB", help="only the traces whose names match")
    parser.add_argument("--update-docs", action="store_true", help="also write the tables into docs/performance.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'; choose from {', '.join(PARTS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.update_docs and (arguments.parts or arguments.trace != "*"):
        parser.error("--update-docs needs all parts and all traces")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    sections, failures = [], []
    with tempfile.TemporaryDirectory(prefix="retrace-benchmark-") as folder:
        bench = Workbench(Path(folder), arguments.runs, arguments.trace)
        try:
            machine = describe_machine(bench)
        except BenchmarkError as error:
            sys.exit(f"scripts/benchmark: {error}")
        for part in arguments.parts or PARTS:
            try:
                sections.append(PARTS[part](bench))
            except BenchmarkError as error:
                failures.append(f"scripts/benchmark: {part}: {error}")
    figures = markdown(machine, sections)
    print(figures, end="")
    if failures:
        sys.exit("\n".join(failures))
    if arguments.update_docs:
        MANUAL.write_text(FIGURES.sub(lambda _: f"\n{figures}\n", MANUAL.read_text()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
