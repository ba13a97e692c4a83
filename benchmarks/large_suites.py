"""How the cost of a CTest test grows with the manifest, and that of unpacking with the members of an archive."""
import json
import re
import shlex
import shutil
import tarfile
from functools import partial
from pathlib import Path
from statistics import median

from long_trace import write_long_trace
from measure import Command, Section, Target, factor, milliseconds, note, race, run, table
from workbench import PROGRAMS, Workbench

ROWS = (4, 1_000, 10_000)
MEMBERS = (10, 100)


def write_manifest(folder: Path, cases: list[dict[str, str]]) -> Path:
    """All its cases share one golden, which the first of them writes."""
    manifest = folder / "cases.yaml"
    lines = ["version: 1", "defaults: {golden: golden.png, ci_backends: [DirectGLES]}", "cases:"]
    manifest.write_text("\n".join(lines + [f"  - {json.dumps(case)}" for case in cases]))
    run([PROGRAMS / "retrace", "run", manifest, "--case", cases[0]["name"], "--update-goldens=all",
         "--output", folder / "results"], {"RETRACE_CACHE_DIR": folder / "cache"})
    return manifest


def last_ctest_command(manifest: Path) -> list[str]:
    program = PROGRAMS / "retrace_tests"
    script = run([program, "--manifest", manifest, "--ctest-script", "--ctest-excerpts", f"{manifest}.excerpts"]).output
    words = shlex.split(re.findall(r"^add_test\((.*)\)$", script, re.MULTILINE)[-1])[2:]
    return [str(program), *(word.replace("${output}", f"{manifest.parent}/results") for word in words)]


def manifests(bench: Workbench) -> Section:
    trace = write_long_trace(bench.folder / "empty.trace", frames=1, draws=0)
    commands: dict[str, Command] = {}
    for count in ROWS:
        note(f"manifest: {count} rows")
        folder = bench.folder / f"rows-{count}"
        folder.mkdir()
        cases = [{"name": f"case-{number}", "trace_file": str(trace)} for number in range(count)]
        commands[f"{count}"] = words = last_ctest_command(write_manifest(folder, cases))
        commands[f"{count} whole"] = [*words, "--ctest-excerpt", ""]
    seconds = race({name: partial(run, command) for name, command in commands.items()}, bench.rounds)
    rows = [[f"{count:,}", milliseconds(seconds[f"{count}"]), milliseconds(seconds[f"{count} whole"])]
            for count in ROWS]
    ratio = seconds[f"{ROWS[-1]}"] / seconds[f"{ROWS[0]}"]
    return Section("One CTest test of a large manifest",
                   table(["Rows", "The test", "The same, reading the whole manifest"], rows, text_columns=0),
                   [Target(f"a CTest test among {ROWS[-1]:,} rows", f"one among {ROWS[0]}", factor(ratio),
                           "constant: under 1.2x", ratio < 1.2)])


def archives(bench: Workbench) -> Section:
    trace = write_long_trace(bench.folder / "member.trace", frames=8)
    rows = []
    for count in MEMBERS:
        note(f"archive: {count} members")
        folder = bench.folder / "members"
        (folder / "by-tar").mkdir(parents=True)
        with tarfile.open(folder / "all.tgz", "w:gz", compresslevel=1) as archive:
            for number in range(count):
                archive.add(trace, f"{number}.trace")
        manifest = write_manifest(folder, [{"name": f"case-{number}", "trace_archive": "all.tgz",
                                            "trace_file": f"{number}.trace"} for number in range(count)])
        shutil.rmtree(folder / "cache")
        first, *others = (run([PROGRAMS / "retrace", "run", manifest, "--case", f"case-{number}", "--output",
                               folder / "results"], {"RETRACE_CACHE_DIR": folder / "cache"}).seconds
                          for number in range(0, count, count // 10))
        one_pass = run(["tar", "-xf", folder / "all.tgz", "-C", folder / "by-tar"]).seconds
        shutil.rmtree(folder)
        later, ratio = median(others), first / one_pass
        rows.append([count, *map(milliseconds, (first, later, one_pass))])
    head = ["Members", "The first row, which unpacks", "Each later row", "`tar -x`"]
    return Section("Cases that share an archive", table(head, rows, text_columns=0), [
        Target(f"the first row of {MEMBERS[-1]} in one archive", "one pass of `tar -x`", factor(ratio), "under 3x",
               ratio < 3),
        Target("a later row", "the same", factor(later / one_pass), "no pass: under 0.5x", later < one_pass / 2)])
