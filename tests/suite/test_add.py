"""`retrace add`."""
import hashlib
import json
import os
import signal
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml

from support.fault_layer import FAULT_LAYER
from support.programs import CORPUS, RETRACE, SOURCE, needs, needs_corpus, retrace, run
from support.project import BLUE, GLES, GREEN, RED, VULKAN, Project, pixels, square_picture, square_trace
from support.trace_writer import GlScript
from support.waiting import eventually

GAMES = ["godot3", "minetest", "mpv", "neverputt", "supertuxkart"]


def three_frames(path):
    """Red, green and blue squares. Returns each frame's swap."""
    gl, swaps = GlScript(64, 64), []
    for colour in RED, GREEN, BLUE:
        gl.clear()
        gl.colored_quad([channel / 255 for channel in colour] + [1], -0.5, -0.5, 0.5, 0.5)
        swaps.append(gl.swap())
    gl.save(path)
    return swaps


def cases_in(manifest):
    return yaml.safe_load(manifest.read_text())["cases"]


def test_a_trace_starts_a_manifest_that_passes(tmp_path):
    three_frames(tmp_path / "game.trace")
    manifest = tmp_path / "new" / "cases.yaml"
    retrace("add", manifest, "game.trace")
    case, = cases_in(manifest)
    call = frames_of(manifest.parent / "game.tar.zst")[-1]["last_call"]
    golden = f"game.{call:010}.png"
    assert case == {"name": "game", "trace_archive": "game.tar.zst", "trace_file": "game.trace", "target_call": call,
                    "golden": golden, "requires": {"gles": "3.1"}, "derived_from": case["derived_from"]}
    assert pixels(manifest.parent / golden) == pixels(square_picture(BLUE))
    (tmp_path / "game.trace").unlink()
    retrace("run", manifest, "--output", "again", "-j", 2)
    assert sorted(folder.name for folder in (tmp_path / "again" / "game").iterdir()) == [GLES, VULKAN]


def test_a_case_is_appended_below_the_roots_and_keeps_the_comments(tmp_path):
    swaps = three_frames(tmp_path / "game.trace")
    manifest = tmp_path / "cases.yaml"
    head = "# Ours.\nversion: 1\nfixture_root: traces  # here\ngolden_root: goldens\ncases:\n"
    manifest.write_text(head)
    retrace("add", manifest, "game.trace", "--name", "second", "--frame", 1, "--backend", GLES, "--label", "quick",
            "--no-trim")
    os.utime("game.trace", (0, 0))
    retrace("add", "other/cases.yaml", "game.trace", "--backend", GLES, "--no-trim")
    retrace("add", manifest, "other/game.tar.zst", "--name", "first: a/b", "--call", swaps[0], "--backend", GLES)

    assert manifest.read_text().startswith(head)
    second, first = cases_in(manifest)
    assert (second["target_call"], second["labels"], first["name"]) == (swaps[1], ["quick"], "first: a/b")
    assert pixels(tmp_path / "goldens" / second["golden"]) == pixels(square_picture(GREEN))
    assert pixels(tmp_path / "goldens" / first["golden"]) == pixels(square_picture(RED))
    assert (tmp_path / "traces" / second["trace_archive"]).read_bytes() == Path("other/game.tar.zst").read_bytes()


def test_a_mobilegl_manifest_gets_what_its_dialect_needs(tmp_path):
    three_frames(tmp_path / "game.trace")
    manifest = tmp_path / "trace_cases.json"
    manifest.write_text(json.dumps({"defaults": {"width": 854, "height": 480, "split": False}, "cases": []}))
    retrace("add", manifest, "game.trace", "--backend", GLES)
    case, = json.loads(manifest.read_text())["cases"]
    assert (case["width"], case["height"]) == (64, 64)
    with tarfile.open(tmp_path / "fixtures" / case["trace_archive"], "r:gz") as archive:
        assert archive.getnames() == ["game.trace"]


@pytest.mark.parametrize("arguments, status, cause", [
    (["game.trace", "--name", "square"], 2, "already has a case named 'square'"),
    (["game.trace", "--name", "taken"], 2, "holds another trace"),
    (["game.trace", "--frame", 3], 2, "has 3 frames"),
    (["game.trace", "--frame", 1, "--call", 1], 2, "exclude each other"),
    (["game.trace", "--backend", "DirectX"], 2, "DirectX"),
    (["game.trace", "--call", 99999], 1, "Nothing was added"),
    (["game.trace", "--download-url", "ftp://x/"], 2, "cannot take this case: download_url"),
    (["game.trace", "--frames", 2], 2, "--frames stops a recording"),
    (["--frames", 2, "--frame", 2, "--", "echo"], 2, "--frames must be at least 3"),
    (["absent.trace"], 2, "absent.trace"),
    pytest.param(["--", "no-such-program"], 2, "neither a trace nor a program", marks=needs("apitrace")),
    pytest.param(["--", "echo", "no GL here"], 2, "no frame of echo", marks=needs("apitrace", "Xvfb")),
])
def test_a_refusal_leaves_the_project_as_it_was(tmp_path, arguments, status, cause):
    three_frames(tmp_path / "game.trace")
    project = Project(tmp_path / "project")
    project.add("square")
    with tarfile.open(project.folder / "taken.tar.zst", "w") as archive:
        archive.add(project.folder / "square.trace", "game.trace")
    before = {file: file.read_bytes() for file in project.folder.iterdir()}
    assert cause in retrace("add", project.manifest, *arguments, status=status).output
    assert {file: file.read_bytes() for file in project.folder.iterdir()} == before


def start_add(*arguments, **environment):
    return subprocess.Popen([RETRACE, "add", "project/cases.yaml", *map(str, arguments), "--name", "game", "--backend",
                             GLES], env={**os.environ, **environment},
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))


@pytest.mark.parametrize("other", [RED, GREEN])
def test_of_two_adds_of_one_name_the_loser_takes_nothing_away(tmp_path, other):
    square_trace().save(tmp_path / "a" / "game.trace")
    square_trace(other).save(tmp_path / "b" / "game.trace")
    adds = [start_add(f"{side}/game.trace", "--output", f"{side}/results") for side in "ab"]
    assert sorted(add.wait(300) for add in adds) == [0, 2]
    retrace("run", "project/cases.yaml")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_add_leaves_nothing_that_blocks_the_name(tmp_path, ending):
    square_trace().save(tmp_path / "game.trace")
    log = tmp_path / "retrace-results" / "game" / GLES / "log.txt"
    with start_add("game.trace", "--no-trim", "--library", FAULT_LAYER, RETRACE_FAULT="hang:1",
                   TMPDIR=str(tmp_path)) as add:
        try:
            eventually(lambda: log.exists() and "hanging in pid" in log.read_text())
        finally:
            add.send_signal(ending)
    assert not list(tmp_path.glob("project/*"))
    square_trace(GREEN).save(tmp_path / "game.trace")
    assert start_add("game.trace").wait(300) == 0


def test_a_backend_that_differs_is_left_for_the_user_to_approve(tmp_path):
    square_trace().save(tmp_path / "game.trace")
    project = Project(tmp_path, backends=(GLES, "tinted"))
    project.settings["backends"] = {"tinted": {"extends": GLES, "env": {"RETRACE_FAULT": "tint:1"}}}
    project.save()
    output = retrace("add", project.manifest, "game.trace", "--library", FAULT_LAYER, status=1).output
    assert "--backend tinted --as-override" in output
    assert "backend_overrides" not in cases_in(project.manifest)[0]
    retrace("approve", project.manifest, "--as-override")
    assert "tinted" in cases_in(project.manifest)[0]["backend_overrides"]


def test_a_flat_golden_gets_a_warning(tmp_path):
    square_trace((0, 0, 0)).save(tmp_path / "dark.trace")
    assert "is one flat colour" in retrace("add", "cases.yaml", "dark.trace", "--backend", GLES).output


@needs("gfxrecon-replay", "Xvfb")
def test_a_vulkan_capture_counts_its_frames_and_runs_on_vulkan_alone(tmp_path):
    retrace("add", "cases.yaml", SOURCE / "fixtures" / "crystal-isle.gfxr", "--frame", 1)
    case, = cases_in(tmp_path / "cases.yaml")
    assert (case["target_call"], case["ci_backends"]) == (2, [VULKAN])


def frames_of(archive):
    return json.loads(retrace("frames", archive, "--no-sheet", "--json").stdout)["frames"]


def test_the_trace_is_trimmed_unless_told_otherwise_and_the_original_is_untouched(tmp_path):
    original = square_trace(frames=40).save(tmp_path / "game.trace").read_bytes()
    retrace("add", "cases.yaml", "game.trace", "--backend", GLES)
    output = retrace("add", "cases.yaml", "game.trace", "--backend", GLES, "--name", "whole", "--no-trim").stdout
    trimmed, whole = cases_in(tmp_path / "cases.yaml")
    draws = [sum(frame["draws"] for frame in frames_of(case["trace_archive"])) for case in (trimmed, whole)]
    assert draws == [1, 40] and (tmp_path / "game.trace").read_bytes() == original
    assert whole["derived_from"] == f"game.trace, SHA-256 {hashlib.sha256(original).hexdigest()}"
    assert trimmed["derived_from"] == f"{whole['derived_from']}, trimmed to its call {whole['target_call']}"
    assert output.index("actual.png becomes the golden") < output.index("Packing whole.tar.zst")


def test_several_frames_become_targets(tmp_path):
    three_frames(tmp_path / "game.trace")
    retrace("add", "cases.yaml", "game.trace", "--frame", 2, "--frame", 0, "--frame", 2, "--backend", GLES)
    case, = cases_in(tmp_path / "cases.yaml")
    assert [pixels(tmp_path / target["golden"]) for target in case["targets"]] == [
        pixels(square_picture(colour)) for colour in (RED, BLUE)]
    assert [target["golden"] for target in json.loads(Path(f"retrace-results/game/{GLES}/result.json").read_text())[
        "targets"]] == [str(tmp_path / target["golden"]) for target in case["targets"]]
    retrace("run", "cases.yaml")


def test_an_archive_of_the_project_is_reused_and_never_replaced(tmp_path):
    def add(source, name, *options):
        retrace("add", "cases.yaml", source, "--name", name, "--backend", GLES, *options)
        return cases_in(tmp_path / "cases.yaml")[-1]["trace_archive"]

    three_frames(tmp_path / "game.trace")
    with tarfile.open("game.tar.zst", "w") as archive:
        archive.add("game.trace")
    before = Path("game.tar.zst").read_bytes()
    assert add("game.tar.zst", "first", "--no-trim", "--frame", 0) == "game.tar.zst"
    assert add("game.trace", "second", "--no-trim") == "game.tar.zst"
    assert add("game.tar.zst", "game") == add("game.trimmed.tar.zst", "again") == "game.trimmed.tar.zst"
    assert len(list(tmp_path.glob("*.zst"))) == 2 and Path("game.tar.zst").read_bytes() == before
    retrace("run", "cases.yaml")


def test_a_trace_that_cannot_be_trimmed_is_kept_whole(tmp_path):
    three_frames(tmp_path / "game.trace")
    project = Project(tmp_path, backends=(GLES, "crashing"))
    project.settings["backends"] = {"crashing": {"extends": GLES, "env": {"RETRACE_FAULT": "crash:1"}}}
    project.save()
    output = retrace("add", project.manifest, "game.trace", "--library", FAULT_LAYER, status=1).stdout
    assert "kept whole, since it could not be trimmed" in output and len(frames_of("game.tar.zst")) == 3


def test_a_case_with_a_download_url_runs_once_its_archive_has_moved_there(tmp_path):
    three_frames(tmp_path / "game.trace")
    (tmp_path / "store").mkdir()
    retrace("add", "cases.yaml", "game.trace", "--backend", GLES, "--download-url", f"file://{tmp_path}/store/")
    moved = Path("game.tar.zst").rename("store/game.tar.zst")
    assert cases_in(tmp_path / "cases.yaml")[0]["sha256"] == hashlib.sha256(moved.read_bytes()).hexdigest()
    retrace("run", "cases.yaml")


def test_a_download_url_that_names_the_recording_does_not_go_with_trimming(tmp_path):
    three_frames(tmp_path / "game.trace")
    run("tar", "-czf", "whole.tgz", "game.trace")
    words = ["add", "suite/cases.yaml", "whole.tgz", "--name", "game", "--download-url", "file:///store/whole.tgz"]
    Path("suite").mkdir()
    assert "names the recording" in retrace(*words, status=2).stderr and not list(Path("suite").iterdir())


@needs_corpus
@pytest.mark.parametrize("name", GAMES if os.environ.get("RETRACE_WHOLE_CORPUS") else ["mpv"])
def test_a_real_game_is_trimmed_at_the_first_try_and_keeps_its_picture(name):
    case, = (case for case in cases_in(CORPUS / "games" / "cases.yaml") if case["name"] == name)
    archive = CORPUS / "games" / case["trace_archive"]
    output = retrace("add", "cases.yaml", archive, "--call", case["target_call"], "--backend", GLES).output
    assert "Trimmed" in output and "Kept" not in output
    retrace("replay", archive, "--call", case["target_call"], "-o", "whole.png")
    assert pixels(Path("whole.png")) == pixels(next(Path().glob(f"{name}.*.png")))
