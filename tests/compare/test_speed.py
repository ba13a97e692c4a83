"""`retrace compare`: the time of a frame. benchmarks/compare_power.py shows what it finds with real clocks."""
import re
from pathlib import Path

import pytest

from support.comparison import compare, gpu, only_result, results
from support.fault_layer import write_stripes
from support.programs import BUILD, retrace
from support.project import GLES, RED, Project, square_trace
from support.trace_writer import GL, GlScript

ONE_ROUND = ["--time-budget", 0]


def speed():
    return only_result()["base"]["speed"]


@pytest.mark.parametrize("new, options, verdict", [
    (1100, [], "slower"), (1100, ["--max-slowdown", 15], "alike"), (1030, ["--max-slowdown", 1], "slower"),
    (800, [], "faster"), (1050, [], "undecided"), (3000, ONE_ROUND, "undecided")])
def test_only_what_is_shown_to_be_slower_fails(new, options, verdict):
    write_stripes(frames=2)
    done = compare("stripes.trace", gpu(1000), gpu(new), *options, status=int(verdict == "slower"))
    assert (speed()["verdict"], speed()["clock"], speed()["frame"]) == (verdict, "gpu", 1)
    assert speed()["frame_seconds"] == pytest.approx([1e-3, new * 1e-6])
    assert f"Speed: 1 {verdict}\n" in done.stdout and "bisect" not in only_result()["commands"]


def test_a_side_that_is_slower_in_every_round_is_not_saved_by_the_time_budget():
    write_stripes(frames=2)
    compare("stripes.trace", gpu(1000), gpu(3000), "--time-budget", 0.001, status=1)
    assert speed()["verdict"] == "slower"
    done = compare("stripes.trace", gpu(1000), gpu(1000), "--time-budget", 0.001)
    assert len(speed()["rounds"]) == 1 and "a larger --time-budget" in done.stdout


def test_the_interval_allows_for_preemptions_only_where_the_sides_are_started_in_different_ways():
    write_stripes(frames=2)
    remote = f"setsid -w {BUILD}/bin/retrace-worker"
    text = compare("stripes.trace", "", "yield:200", "--new-remote", remote, "--time-budget", 0.001, status=None).stdout
    ratio, share = speed()["ratio"], speed()["scheduler_share"]
    assert share > 0 and "the scheduler interrupted the new side more often" in text
    assert ratio["value"] / ratio["low"] == pytest.approx(ratio["high"] / ratio["value"] * (1 + share))

    text = compare("stripes.trace", "yield:200", "", "--new-remote", remote, *ONE_ROUND).stdout
    assert speed()["scheduler_share"] < 0 and "the scheduler interrupted the base side more often" in text
    for both_alike in [], ["--remote", remote]:
        text = compare("stripes.trace", "", "yield:200", *both_alike, *ONE_ROUND).stdout
        assert speed()["scheduler_share"] == 0 and "scheduler" not in text


def test_the_clock_waits_for_a_pixel_since_a_layers_finish_may_not_wait():
    write_stripes(frames=2)
    compare("stripes.trace", "", "calls:calls.txt", *ONE_ROUND)
    calls = re.findall("glDrawArrays|glReadPixels|glFinish", Path("calls.txt").read_text())
    steps = list(zip(calls, calls[1:]))
    assert steps.count(("glReadPixels", "glFinish")) > 4 and ("glDrawArrays", "glFinish") not in steps


def test_each_set_of_the_fixed_functions_switches_counts_as_a_program():
    def waits(switches, units=(0, 0, 0)):
        gl = GlScript(api="compat")
        for switch, unit in zip(switches, units):
            gl.glActiveTexture(GL.TEXTURE0 + unit)
            gl.glEnable(switch)
            gl.glRectf(-1, -1, 0, 0)
        gl.swap()
        compare(gl.save("a.trace"), "", "calls:calls.txt", *ONE_ROUND)
        # The cold start is the last process.
        return "".join(Path("calls.txt").read_text().split("glRectf")[-len(switches):]).count("glFinish")

    assert (waits([GL.FOG, GL.LIGHTING, GL.TEXTURE_2D]), waits([GL.FOG] * 3)) == (6, 2)
    assert (waits([GL.TEXTURE_RECTANGLE] * 3, (0, 1, 1)), waits([GL.FOG] * 3, (0, 1, 1))) == (4, 2)


def test_more_cases_take_more_evidence(tmp_path):
    project = Project(tmp_path)
    project.add("a", picture=None)
    project.add("b", picture=None)
    intervals = []
    for selection in ["--case", "a"], []:
        compare(project.manifest, gpu(1000), gpu(2000), *selection, status=1)
        found = results()[f"a/{GLES}"]["base"]["speed"]
        intervals.append((len(found["rounds"]), found["ratio"]["high"] - found["ratio"]["low"]))
    assert intervals[1] > intervals[0]


def test_the_target_frame_is_looped_and_earlier_ones_are_not(tmp_path):
    gl = square_trace(frames=2)
    gl.clear()
    gl.glHint(GL.GENERATE_MIPMAP_HINT, GL.NICEST)
    gl.glSampleCoverage(1, False)
    gl.colored_quad((0, 1, 0, 1))
    target = gl.swap()
    gl.glPolygonOffset(1, 1)
    gl.swap()
    project = Project(tmp_path)
    project.add("square", gl, picture=None, target_call=target)
    compare(project.manifest, "", "calls:calls.txt", *ONE_ROUND)
    calls = Path("calls.txt").read_text().split()
    assert (speed()["frame"], speed()["no_loop_because"], speed()["clock"]) == (2, "", "processor")
    assert calls.count("glSampleCoverage") >= 7 and "glQueryCounter" not in calls
    assert calls.count("glDrawArrays") - calls.count("glSampleCoverage") <= 6  # Two earlier frames in three processes.


def test_taking_a_frame_back_sets_no_state_that_the_frame_left_alone():
    write_stripes(api="core", frames=2)
    compare("stripes.trace", "", "calls:calls.txt", *ONE_ROUND)
    assert speed()["no_loop_because"] == ""
    assert not re.search("glBindBufferBase|glMinSampleShading|glBindImageTexture", Path("calls.txt").read_text())


def test_a_trace_of_one_frame_is_looped_from_its_first_render():
    gl = GlScript()
    gl.program()
    gl.quad()
    gl.swap()
    compare(gl.save("one.trace"), "", "calls:calls.txt", *ONE_ROUND)
    calls = Path("calls.txt").read_text().split()
    assert speed()["no_loop_because"] == "" and calls.count("glLinkProgram") == 3 < calls.count("glDrawArrays") - 3


def test_a_frame_that_draws_otherwise_when_it_runs_again_takes_a_process_for_each_run():
    write_stripes(frames=1)
    done = compare("stripes.trace", gpu(1000), gpu(2000) + ",tint_from:4", status=1)
    assert speed()["verdict"] == "slower" and "not looped: it gave another picture when it ran again" in done.stdout


def test_a_list_may_forbid_the_loop():
    write_stripes(frames=2)
    Path("traces.toml").write_text('[[traces]]\npath = "stripes.trace"\nnonloopable = true\n[traces.devices.soft]\n')
    compare("traces.toml", "", "crash:7", "--device-name", "soft", *ONE_ROUND)
    assert speed()["no_loop_because"] == "its list calls it nonloopable"


def test_a_crash_in_the_loop_fails_the_case():
    write_stripes()
    compare("stripes.trace", "", "crash:8", status=1)
    assert only_result()["status"] == "crash" and "on the new side, while its frame" in only_result()["message"]


@pytest.mark.parametrize("draw", [5, 8, 11, 14])
def test_a_loop_that_crashes_both_sides_gives_way_to_single_runs(draw):
    write_stripes(frames=1)
    compare("stripes.trace", f"{gpu(1000)},crash:{draw}", f"{gpu(2000)},crash:{draw}", status=1)
    assert (speed()["verdict"], only_result()["status"]) == ("slower", "fail")
    assert speed()["no_loop_because"] == "the base side's driver was lost when it ran again"


@pytest.mark.parametrize("api", ["core", "es3"])
def test_the_drivers_own_timer_can_be_asked_for(api):
    write_stripes(api=api, frames=2, size=(512, 512))
    done = compare("stripes.trace", "", "", "--clock", "gpu", *ONE_ROUND, status=None)
    if "a side has no timer queries" in done.stdout and api == "es3":
        pytest.skip("this driver's ES has no timer queries")
    assert speed()["clock"] == "gpu" and all(0 < seconds < 60 for seconds in speed()["frame_seconds"])


def test_a_timer_that_gives_nothing_yields_to_processor_time():
    write_stripes(frames=2)
    compare("stripes.trace", gpu(0), gpu(0), *ONE_ROUND)
    assert speed()["clock"] == "processor"
    assert "clock gives no time" in compare("stripes.trace", gpu(0), gpu(0), "--clock", "gpu", status=1).stdout


def test_compiling_and_memory_stand_apart_and_fail_nothing():
    gl = GlScript()
    for _ in range(2):
        gl.colored_quad([*RED, 1])
        gl.swap()
    gl.save("a.trace")
    compare("a.trace", "ballast:100,show:MESA_SHADER_CACHE_DISABLE", "slow_link:300", *ONE_ROUND)
    assert speed()["compile_seconds"][1] > 0.3 > max(speed()["frame_seconds"])
    assert 90 < (speed()["peak_bytes"][0] - speed()["peak_bytes"][1]) / 2 ** 20 < 110
    assert "MESA_SHADER_CACHE_DISABLE is set" in next(Path().glob("*/*/*/base-log.txt")).read_text()


def test_cold_starts_run_the_same_calls_where_one_side_cannot_fast_forward():
    gl = GlScript()
    gl.clear()
    gl.colored_quad([0, 0, 0, 0])
    gl.swap()
    gl.glClear(GL.COLOR_BUFFER_BIT)
    gl.swap()
    gl.swap()
    compare(gl.save("a.trace"), "calls:calls.txt", "refuse_clear", *ONE_ROUND, status=None)
    # The base side's last process made the draw, which a fast-forward leaves out.
    assert Path("calls.txt").read_text().split("glDrawArrays")[-1].count("glLinkProgram") == 0


def test_what_cannot_be_timed_is_named():
    write_stripes()
    text = retrace("compare", "stripes.trace", "--new-lane", "verify").stdout
    assert "not timed: its lane checks every call" in text and "Speed: 1 not timed" in text
