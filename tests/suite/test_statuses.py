"""Crashes, hangs, flakes and expected failures, from a driver that has them on request; and fast-forward."""
import json

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import run
from support.project import BLUE, GLES, VULKAN, Project, pixels, square_picture, square_trace


def faulty(faults):
    return {"env": {"RETRACE_FAULT": faults}}


def replays_in_log(project, name, lane="monolith"):
    lines = (project.row_folder(name, lane=lane) / "log.txt").read_text().splitlines()
    return [line.split()[1] for line in lines if line.startswith("retrace: ") and " replay of " in line]


def test_a_crash_or_a_hang_is_one_rows_failure(tmp_path):
    project = Project(tmp_path)
    project.add("crash", **faulty("crash:1"))
    project.add("hang", timeout_seconds=1, **faulty("hang:1"))
    project.add("sound")
    project.run("--library", FAULT_LAYER, "-j", 3, status=1)
    assert project.statuses() == {"crash/DirectGLES": "crash", "hang/DirectGLES": "timeout", "sound/DirectGLES": "pass"}
    crash = project.result("crash")
    assert "SIGSEGV" in crash["message"] and "glDrawArrays" in crash["message"] and crash["ssim"] is None
    assert f"--library {FAULT_LAYER}" in crash["commands"]["repeat"] and "approve" not in crash["commands"]


def test_retries_tell_a_flake_from_a_failure_and_keep_every_attempt(tmp_path):
    project = Project(tmp_path)
    project.add("flaky", **faulty(f"drop:1,once:{tmp_path}/dropped"))
    project.add("flaky-crash", **faulty(f"crash:1,once:{tmp_path}/crashed"))
    project.add("broken", **faulty("drop:1"))
    project.add("no-golden", picture=None)
    project.run("--library", FAULT_LAYER, "--retries", 2, "--case", "flaky*")
    project.run("--library", FAULT_LAYER, "--case", "broken", "--case", "no-golden", env={"RETRACE_RETRIES": 2},
                status=1)
    for name, status, earlier in [("flaky", "flake", ["fail"]), ("flaky-crash", "flake", ["crash"]),
                                  ("broken", "fail", ["fail", "fail"]), ("no-golden", "error", [])]:
        result = project.result(name)
        assert (result["status"], [attempt["status"] for attempt in result["attempts"]]) == (status, earlier)
        kept = sorted(project.row_folder(name).glob("attempt-*/result.json"))
        assert [json.loads(file.read_text())["status"] for file in kept] == earlier
    folder = project.row_folder("flaky")
    assert pixels(folder / "attempt-1" / "actual.png") != pixels(folder / "actual.png") == pixels(square_picture())
    assert (folder / "attempt-1" / "diff.png").exists() and not (folder / "diff.png").exists()


def test_an_expected_failure_passes_but_excuses_no_error(tmp_path):
    project = Project(tmp_path)
    project.add("known", picture=BLUE, expected_failure="driver bug 7")
    project.add("known-crash", expected_failure="driver bug 8, a crash", **faulty("crash:1"))
    project.add("absent", picture=None, expected_failure="driver bug 9")
    project.run("--library", FAULT_LAYER, "--case", "known*", "--retries", 1)
    project.run("--case", "absent", status=1)
    assert project.statuses() == {"known/DirectGLES": "expected_failure", "known-crash/DirectGLES": "expected_failure",
                                  "absent/DirectGLES": "error"}
    assert "driver bug 7" in project.result("known")["message"] and not project.result("known")["attempts"]


def test_an_expected_failure_excuses_a_crash_or_a_timeout_only_by_name(tmp_path):
    project = Project(tmp_path)
    wanted = {}
    for name, reason, fault, status, keys in [
            ("crash", "wrong colour", "crash:1", "crash", {}),
            ("hang", "the colour changed", "hang:1", "timeout", {"timeout_seconds": 3}),
            ("named-hang", "Times out in a draw", "hang:1", "expected_failure", {"timeout_seconds": 3}),
            ("other", "hangs", "crash:1", "crash", {}),
            ("no-golden", "crashes", "crash:1", "error", {"picture": None}),
            ("gl-error", "wrong colour", "error:1", "expected_failure", {"picture": BLUE, "verify": True})]:
        project.add(name, expected_failure=reason, **faulty(fault), **keys)
        wanted[f"{name}/DirectGLES"] = status
    project.run("--library", FAULT_LAYER, "-j", 2, status=1)
    assert project.statuses() == {**wanted, "gl-error/DirectGLES.verify": "fail"}
    assert "does not cover this" in project.result("crash")["message"]


def test_no_expected_failure_excuses_a_library_that_dies_on_loading(tmp_path):
    (tmp_path / "dies.c").write_text("__attribute__((constructor)) static void die(void) { __builtin_trap(); }")
    run("cc", "-shared", "-o", "libdies.so", "dies.c")
    project = Project(tmp_path)
    project.add("square", expected_failure="crashes in a draw")
    project.run("--library", tmp_path / "libdies.so", status=1)
    assert project.result("square")["status"] == "crash"


def test_an_unexpected_pass_fails(tmp_path):
    project = Project(tmp_path, backends=(GLES, VULKAN))
    project.add("mended", expected_failure={VULKAN: "driver bug 7"})
    assert "remove its expected_failure" in project.run(status=1).output
    assert project.statuses() == {"mended/DirectGLES": "pass", "mended/DirectVulkan": "unexpected_pass"}


def test_a_gl_error_fails_the_verify_lane_alone(tmp_path):
    project = Project(tmp_path)
    project.add("square", verify=True, **faulty("error:1"))
    project.run("--library", FAULT_LAYER, status=1)
    assert project.statuses() == {"square/DirectGLES": "pass", "square/DirectGLES.verify": "fail"}
    result = project.result("square", lane="verify")
    assert "GL error" in result["message"] and "approve" not in result["commands"]


@pytest.mark.parametrize("asks, arguments, env, fast_forwarded", [
    (False, [], {}, False),
    (True, [], {}, True),
    (False, ["--fast-forward"], {}, True),
    (False, [], {"RETRACE_FAST_FORWARD": 1}, True),
    (True, ["--full-replay"], {"RETRACE_FAST_FORWARD": 1}, False),
    (True, ["--update-goldens=all", "--fast-forward"], {}, False),
])
def test_fast_forward_is_used_only_where_it_is_asked_for(tmp_path, asks, arguments, env, fast_forwarded):
    project = Project(tmp_path)
    project.add("square", square_trace(frames=3), fast_forward=asks)
    project.run(*arguments, env=env)
    result = project.result("square")
    assert result["fast_forwarded"] == (result["calls_left_out"] > 0) == fast_forwarded
    assert result["calls_run"] > 0


def test_a_failure_under_fast_forward_is_confirmed_in_full(tmp_path):
    project = Project(tmp_path)
    project.add("wrong", square_trace(frames=3), picture=BLUE)
    # The driver's first draw is the target frame's only when the earlier frames are left out.
    project.add("disagrees", square_trace(frames=3), **faulty("drop:1"))
    project.add("crashes", square_trace(frames=3), **faulty("crash:1"))
    project.add("crashes-once", square_trace(frames=3), **faulty(f"crash:1,once:{tmp_path}/crashed"))
    project.run("--library", FAULT_LAYER, "--fast-forward", status=1)
    assert project.statuses() == {"wrong/DirectGLES": "fail", "disagrees/DirectGLES": "error",
                                  "crashes/DirectGLES": "crash", "crashes-once/DirectGLES": "error"}
    assert replays_in_log(project, "wrong") == ["fast-forwarded", "full"]
    assert not project.result("wrong")["fast_forwarded"]
    result = project.result("disagrees")
    assert "the full one disagree: 1024 pixels differ" in result["message"] and "approve" not in result["commands"]
    assert pixels(project.row_folder("disagrees") / "second.png") != pixels(square_picture())


def test_the_verify_lane_holds_both_pictures_equal(tmp_path):
    project = Project(tmp_path)
    project.add("plain", square_trace(frames=3), verify=True)
    project.add("equal", square_trace(frames=3), verify=True, fast_forward=True)
    # Both pictures pass this gate, and they still must not differ.
    project.add("unequal", square_trace(frames=3), verify=True, fast_forward=True, ssim_threshold=0, local_check=False,
                **faulty("tint:1"))
    project.run("--library", FAULT_LAYER, "--lane", "verify", status=1)
    assert project.statuses() == {"plain/DirectGLES.verify": "pass", "equal/DirectGLES.verify": "pass",
                                  "unequal/DirectGLES.verify": "error"}
    assert replays_in_log(project, "plain", "verify") == ["full"]
    assert replays_in_log(project, "equal", "verify") == ["full", "fast-forwarded"]
    assert project.result("equal", lane="verify")["calls_left_out"] == 0
