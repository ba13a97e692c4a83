"""Cases with `targets`: several pictures from one replay, as one test."""
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support.fault_layer import FAULT_LAYER
from support.frame_server import FrameServer
from support.programs import retrace
from support.project import BLUE, GLES, GREEN, RED, VULKAN, Project, pixels, run_printed, square_picture

GOLDENS = ["game0.png", "game1.png", "game2.png"]


@pytest.fixture
def project():
    return Project("project")


@pytest.fixture
def calls(project):
    return project.add_targets("game", [RED, GREEN, BLUE])


def with_fault(fault):
    return {"env": {"RETRACE_FAULT": fault}}


def statuses(result):
    return [target["status"] for target in result["targets"]]


def goldens(project):
    return [pixels(project.folder / name) for name in GOLDENS]


def squares(*colors):
    return [pixels(square_picture(color)) for color in colors]


def test_one_replay_gives_every_picture_and_one_test(project, calls):
    assert "1 row passed" in project.run().stdout
    result, folder = project.result("game"), project.row_folder("game")
    assert [(target["call"], target["ssim"]) for target in result["targets"]] == [(call, 1) for call in calls]
    assert [pixels(folder / f"call-{call}" / "actual.png") for call in calls] == squares(RED, GREEN, BLUE)
    assert (folder / "log.txt").read_text().count("replay of") == 1
    project.run("--fast-forward")
    assert project.result("game")["fast_forwarded"]


@pytest.mark.parametrize("wrong", range(3))
def test_any_wrong_picture_fails_the_row_and_is_the_one_that_it_shows(project, calls, wrong):
    project.paint(GOLDENS[wrong], (255, 255, 255))
    assert f"call {calls[wrong]}: does not match the golden {GOLDENS[wrong]}" in project.run(status=1).stdout
    result = project.result("game")
    assert statuses(result) == ["fail" if index == wrong else "pass" for index in range(3)]
    assert (result["status"], result["call"]) == ("fail", calls[wrong])
    assert result["ssim"] == result["targets"][wrong]["ssim"] < 1
    assert pixels(project.row_folder("game") / "actual.png") == squares(RED, GREEN, BLUE)[wrong]


def test_googletest_and_every_report_name_each_wrong_picture(project, calls):
    project.paint(GOLDENS[0], BLUE)
    project.paint(GOLDENS[2], RED)
    outputs = [project.run_gtest(status=1).stdout]
    assert "1 FAILED TEST" in outputs[0]
    outputs.append(retrace("report", project.output, "--junit", "j.xml", "--markdown", "m.md", status=1).stdout)
    for text in [*outputs, Path("j.xml").read_text(), Path("m.md").read_text()]:
        assert [f"call {call}: does not match" in text for call in calls] == [True, False, True]
    (case,) = ElementTree.parse("j.xml").iter("testcase")
    assert case.find(f"properties/property[@name='status_at_{calls[1]}']").get("value") == "pass"


def test_a_crash_between_targets_keeps_the_earlier_verdicts(project, calls):
    project.run("--library", FAULT_LAYER, status=1, **with_fault("crash:2"))
    result = project.result("game")
    assert (result["status"], result["call"], statuses(result)) == ("crash", calls[1], ["pass", "crash", "crash"])
    assert result["ssim"] is None and not (project.row_folder("game") / "actual.png").exists()
    assert retrace("approve", project.manifest, project.output, status=1).stdout.count("no picture to trust") == 1


def test_a_target_past_the_end_is_an_error(project, calls):
    project.cases["game"]["targets"].append({"call": 9999, "golden": GOLDENS[2]})
    project.save()
    assert "the target call 9999 is past the end" in project.run(status=1).stdout


def test_expected_failure_excuses_a_wrong_picture_but_no_missing_golden(project, calls):
    project.cases["game"]["expected_failure"] = "bug 7"
    project.save()
    project.paint(GOLDENS[0], BLUE)
    project.run()
    (project.folder / GOLDENS[1]).unlink()
    assert f"call {calls[1]}: the golden" in project.run(status=1).stdout


def test_each_attempt_keeps_its_pictures_and_a_later_run_clears_them(project, calls, tmp_path):
    project.run("--library", FAULT_LAYER, "--retries", 1, **with_fault(f"drop:2,once:{tmp_path}/once"))
    folder = project.row_folder("game")
    assert pixels(folder / "attempt-1" / f"call-{calls[1]}" / "actual.png") == pixels(square_picture((0, 0, 0)))
    del project.cases["game"]["targets"][1]
    project.save()
    project.run()
    assert {path.name for path in folder.iterdir() if path.is_dir()} == {f"call-{calls[0]}", f"call-{calls[2]}"}


def test_a_golden_in_the_folder_of_a_target_is_not_cleared_away(project, calls):
    golden = project.paint(f"results/game/{GLES}/call-{calls[0]}/mine.png", RED)
    project.cases["game"]["targets"][0]["golden"] = str(golden.resolve())
    project.save()
    assert "would be overwritten" in project.run(status=1).stdout and golden.exists()


@pytest.mark.parametrize("how", ["update", "googletest", "approve"])
def test_only_the_goldens_that_need_it_are_written(project, calls, how):
    project.paint(GOLDENS[0], BLUE)
    (project.folder / GOLDENS[2]).unlink()
    untouched = (project.folder / GOLDENS[1]).read_bytes()
    if how == "approve":
        project.run(status=1)
        done = run_printed(project.result("game")["commands"]["approve"])
        assert "run those rows again" in done.stdout
    else:
        done = (project.run if how == "update" else project.run_gtest)("--update-goldens")
        retrace("report", project.output, "--manifest", project.manifest)
    assert "2 goldens were changed" in done.stdout
    assert goldens(project) == squares(RED, GREEN, BLUE) and (project.folder / GOLDENS[1]).read_bytes() == untouched


def test_a_golden_that_two_targets_share_is_written_by_the_first(project, calls):
    project.cases["game"]["targets"][1]["golden"] = GOLDENS[0]
    project.save()
    assert f"Only call {calls[0]} writes this golden" in project.run("--update-goldens=all", status=1).stdout
    assert goldens(project)[0] == pixels(square_picture(RED))


def test_an_override_restates_one_target_and_is_updated_in_place():
    project = Project("project", backends=(GLES, "faulty"))
    project.settings["backends"] = {"faulty": {"extends": GLES, "library": str(FAULT_LAYER), **with_fault("drop:2")}}
    calls = project.add_targets("game", [RED, GREEN, BLUE])
    project.run(status=1)
    assert f"call {calls[1]}" in retrace("approve", project.manifest, project.output, status=1).stdout
    run_printed(project.result("game", "faulty")["commands"]["approve"])
    assert yaml.safe_load(project.manifest.read_text())["cases"][0]["backend_overrides"] == {
        "faulty": {"targets": [{"call": calls[1], "golden": "game1.faulty.png"}]}}
    listed = retrace("cases", project.manifest, "--format", "fixture-files", "--case", "game").stdout.split()
    assert [Path(file).name for file in listed] == ["game.trace", *GOLDENS, "game1.faulty.png"]
    for name in [*GOLDENS, "game1.faulty.png"]:
        (project.folder / name).unlink()
    assert "4 goldens were changed" in project.run("--update-goldens", "-j", 2).stdout
    assert goldens(project) == squares(RED, GREEN, BLUE)
    assert pixels(project.folder / "game1.faulty.png") == pixels(square_picture((0, 0, 0)))


def test_a_result_is_stale_once_a_golden_or_the_targets_change(project, calls):
    def report():
        return retrace("report", project.output, "--manifest", project.manifest, status=1).stdout

    project.paint(GOLDENS[0], BLUE)
    project.run(status=1)
    project.paint(GOLDENS[0], GREEN)
    assert f"that of call {calls[0]} has changed" in report()
    assert "another golden" in retrace("approve", project.manifest, project.output, status=1).stdout
    project.cases["game"]["targets"][0]["call"] -= 1
    project.save()
    assert f"call {calls[0]} is no longer among them" in report()
    assert "another call" in retrace("approve", project.manifest, project.output, status=1).stdout


def test_audit_scores_each_target_and_knows_its_golden(project, calls):
    audit = json.loads(retrace("audit", project.manifest, "--json").stdout)
    assert [(gate["target"], gate["caught"]) for gate in audit["gates"]] == [(call, 1) for call in calls]
    (project.folder / GOLDENS[0]).unlink()
    (finding,) = json.loads(retrace("audit", project.manifest, "--json", "--files-only", status=1).stdout)["findings"]
    assert (finding["kind"], finding["target"]) == ("missing_golden", calls[0])


def test_serve_holds_each_frame_against_its_own_golden(project, calls):
    with FrameServer(project.manifest, "--case", "game") as server:
        assert (server.get("frame")["frame"], server.get("frame")["case"]["targets"]) == (2, calls)
        for frame, color in ((0, RED), (1, GREEN)):
            assert server.post("frame", {"frame": frame})["case"]["call"] == calls[frame]
            assert pixels(server.picture("golden")) == pixels(square_picture(color))
            assert server.get("renders/1/verdict")["passed"]


@pytest.mark.parametrize("draw", [1, 3])
def test_bisect_finds_a_fault_before_any_target(project, calls, draw):
    fault = with_fault(f"drop:{draw}")
    project.run("--library", FAULT_LAYER, status=1, **fault)
    printed = project.result("game")["commands"]["bisect"]
    assert f"--call {calls[draw - 1]}" in printed
    for line in (printed, printed.replace(f"--call {calls[draw - 1]}", "")):
        assert f"call {calls[draw - 1] - 1}" in run_printed(line, status=1, **fault).stdout


@pytest.mark.parametrize("keys, cause", [
    ({"golden": "a.png"}, "golden does not go with targets"),
    ({"target_call": 3}, "target_call does not go with targets"),
    ({"targets": []}, "a list of one {call, golden} or more"),
    ({"targets": [7]}, "must be a map with the keys call and golden"),
    ({"targets": [{"call": 7}]}, "golden"),
    ({"targets": [{"call": 7, "golden": "a"}, {"call": 7, "golden": "b"}]}, "names call 7 twice"),
    ({"targets": [{"call": call, "golden": "a"} for call in range(101)]}, "more than 100 targets"),
    ({"backend_overrides": {VULKAN: {"golden": "a.png"}}}, "golden does not go with targets"),
    ({"backend_overrides": {VULKAN: {"targets": [{"call": 1, "golden": "a"}]}}}, "not among the targets of game"),
])
def test_targets_that_make_no_sense_are_refused(project, calls, keys, cause):
    project.cases["game"].update(keys, ci_backends=[GLES, VULKAN])
    project.save()
    error = project.run(status=2).stderr
    assert cause in error and "cases.yaml:" in error


def test_the_cases_own_way_to_name_pictures_replaces_that_of_the_defaults(project, calls):
    project.settings["defaults"].update(golden="none.png", target_call=1)
    project.save()
    project.run()
    assert "cannot express the targets" in retrace("cases", project.manifest, "--format", "cmake", status=1).stderr
