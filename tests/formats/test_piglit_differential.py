"""`retrace piglit` and Debian's replayer.py get the same arguments, and must give the same answers."""
import json
import re
import shutil
from pathlib import Path

import numpy
import pytest
from PIL import Image

from support.piglit import BLUE, DEVICE, GREEN, RED, checksum_of, list_dialect, map_dialect, write_trace
from support.programs import CORPUS, needs_corpus, retrace, run
from support.system import needs_gfxreconstruct

REPLAYER = next(Path("/usr/lib").glob("*/piglit/bin/replayer.py"), None)
pytestmark = pytest.mark.skipif(REPLAYER is None, reason="piglit is not installed")
# Each piglit reads one dialect of traces.yml.
READS_LISTS = REPLAYER and "expectations" in (REPLAYER.parents[1] / "framework/replay/query_traces_yaml.py").read_text()


def piglit(*arguments, **options):
    environment = {"PIGLIT_SOURCE_DIR": REPLAYER.parents[1], "WAFFLE_PLATFORM": "surfaceless_egl"}
    return run("/usr/bin/python3", "-B", REPLAYER, *arguments, status=None, env=environment, **options)


def take_pictures(folder="results"):
    """Each picture's name, mode and pixels. The folder is removed for the next program."""
    pictures = {}
    for file in Path(folder).rglob("*.png"):
        with Image.open(file) as picture:
            pictures[str(file)] = picture.mode, picture.size, picture.tobytes()
    shutil.rmtree(folder, ignore_errors=True)
    return pictures


def verdict_lines(done):
    """Without the two keys that Debian 12's piglit is too old to have. test_piglit_command.py holds those."""
    return [re.sub(r'"checksum_(ref|render)": [^,]*, ', "", line) for line in done.stdout.splitlines()
            if line.startswith(("PIGLIT:", "    actual:", "  expected:"))]


def assert_same_comparison(*arguments, status, pictures):
    theirs = piglit("compare", *arguments)
    their_pictures = take_pictures()
    ours = retrace("piglit", "compare", *arguments, status=status)
    assert theirs.returncode == status, theirs.output
    assert verdict_lines(ours) == verdict_lines(theirs) != []
    assert take_pictures() == their_pictures and len(their_pictures) == pictures
    return ours


@pytest.mark.parametrize("path, options, colour, status, pictures", [
    ("a.trace", [], GREEN, 0, 0),
    ("demos/a b:c=é.trace", ["--keep-image"], GREEN, 0, 1),
    ("demos/deep/a.trace", ["-o", "results/below"], RED, 2, 1),
], ids=["match", "kept", "mismatch"])
def test_compare_trace(path, options, colour, status, pictures):
    write_trace(Path("replayer-db", path), RED, GREEN)
    ours = assert_same_comparison("trace", "-d", DEVICE, *options, path, checksum_of(colour), status=status,
                                  pictures=pictures)
    assert ours.stdout.splitlines()[-1].startswith("PIGLIT: ")


@pytest.mark.parametrize("name", ["noise.trace", "unknown.format"])
def test_compare_what_cannot_be_replayed(name):
    Path(name).write_bytes(b"at" + bytes(range(200)))
    assert_same_comparison("trace", "-d", DEVICE, "-p", ".", name, checksum_of(RED), status=1, pictures=0)


@pytest.mark.parametrize("second, status, pictures", [(BLUE, 0, 0), (RED, 2, 1)])
def test_compare_yaml(second, status, pictures):
    write_trace("db/b.trace", BLUE)
    write_trace("db/x/a.trace", GREEN)
    dialect = list_dialect if READS_LISTS else map_dialect
    Path("traces.yml").write_text(dialect({"b.trace": checksum_of(second), "x/a.trace": checksum_of(GREEN)}))
    assert_same_comparison("yaml", "--device-name", DEVICE, "--db-path=db", "-y", "traces.yml", status=status,
                           pictures=pictures)


# The last swap of mesa_glxgears never returned, and zlib-no-eof lacks its trailer: to piglit both are whole.
@needs_corpus
@pytest.mark.parametrize("name", ["mesa_glxgears", "apitrace-tests_zlib-no-eof", "mesa_es2tri"])
def test_real_traces_have_piglits_checksums(name):
    assert_same_comparison("trace", "-d", DEVICE, "-p", CORPUS / "traces", f"{name}.trace", "0", status=2, pictures=1)


@pytest.mark.parametrize("several", [False, True])
def test_dump(several):
    swaps = write_trace("a.trace", RED, GREEN, BLUE)
    arguments = ["dump", "-o", "out", *(["-c", f"{swaps[0]},{swaps[1]}"] if several else []), "a.trace"]
    piglit(*arguments)
    theirs = take_pictures("out")
    assert retrace("piglit", *arguments).stdout.count("Replaying") == 1
    assert take_pictures("out") == theirs and len(theirs) == 1 + several


@needs_corpus
@needs_gfxreconstruct
def test_dump_of_a_gfxreconstruct_capture():
    arguments = ["dump", "-o", "out", "-c", "2,10", CORPUS / "other-formats/vkcube.gfxr"]
    Path("piglit.conf").write_text("[replay]\ngfxrecon-replay_bin = ./replay-on-xvfb\n")
    # piglit needs a display, and takes version 0.9.18 for 0.9.1.
    Path("replay-on-xvfb").write_text("""#!/bin/sh
        [ "$1" = --version ] && exec printf '\\nGFXReconstruct Version 1.0.0\\n'
        Xvfb -displayfd 3 -nolisten tcp -noreset 3>display & server=$!
        gfxrecon_replay() { DISPLAY=:$(head -n 1 display) gfxrecon-replay --wsi xlib "$@"; }
        gfxrecon_replay "$@"; status=$?
        kill $server; wait $server; exit $status""")
    Path("replay-on-xvfb").chmod(0o755)
    run("mkfifo", "display")
    log = piglit(*arguments).output
    theirs = take_pictures("out")
    Path("piglit.conf").unlink()
    retrace("piglit", *arguments)
    assert sorted(theirs) == ["out/vkcube.gfxr-10.png", "out/vkcube.gfxr-2.png"], log
    assert take_pictures("out") == theirs


@pytest.mark.parametrize("name, mode, options", [
    ("a.png", "RGB", {}), ("a.png", "RGBA", {}), ("a.png", "LA", {}), ("a.png", "1", {}),
    ("a.png", "P", {"bits": 2}), ("a.bmp", "RGB", {}),
])
def test_checksum(name, mode, options):
    noise = Image.fromarray(numpy.random.default_rng(7).integers(0, 256, (5, 7, 4), dtype=numpy.uint8))
    (noise.convert("RGB").quantize(4) if mode == "P" else noise.convert(mode)).save(name, **options)
    assert retrace("piglit", "checksum", name).stdout == piglit("checksum", name).stdout


@needs_corpus
@pytest.mark.parametrize("name, question", [
    ("freedreno", ["traces"]),
    ("freedreno", ["traces", "-d", "freedreno-a530", "--checksum"]),
    ("freedreno", ["checksum", "-d", "freedreno-a630", "0ad/0ad.trace"]),
    ("freedreno", ["checksum", "-d", "freedreno-a306", "0ad/0ad.trace"]),
    ("llvmpipe", ["traces", "-t", ".rdc,.gfxr", "-c"]),
    ("llvmpipe", ["traces", "-t", ".none"]),
    ("radv", ["traces_db_download_url"]),
    ("tracie-2020", ["traces_db_download_url"]),
])
def test_query(name, question):
    if not READS_LISTS and question[0] == "checksum":
        pytest.skip("this piglit's own `query checksum` ends in a TypeError")
    dialect = "list" if READS_LISTS or question == ["traces_db_download_url"] else "map"
    arguments = ["query", "-y", CORPUS / f"piglit/{dialect}-traces-{name}.yml", *question]
    assert retrace("piglit", *arguments).stdout == piglit(*arguments).stdout


def test_profile(monkeypatch):
    monkeypatch.setenv("PIGLIT_REPLAY_LOOP_TIMES", "3")
    write_trace("replayer-db/a.trace", RED, GREEN, BLUE, api="compat")
    arguments = ["profile", "trace", "-d", DEVICE, "a.trace"]

    def shape(done):
        line = json.loads(done.stdout.splitlines()[-1].removeprefix("PIGLIT: "))
        line["images"][0]["frame_times"] = [type(time) for time in line["images"][0]["frame_times"]]
        return done.returncode, line

    expected = 0, {"images": [{"image_desc": "a.trace", "frame_times": [int] * 3}], "result": "pass"}
    assert shape(retrace("piglit", *arguments)) == shape(piglit(*arguments)) == expected
