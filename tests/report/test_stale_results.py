"""`report` and `approve` take no result that belongs to something else, and miss no row that never ended."""
import json
import shutil
import signal
import subprocess
import tarfile

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import RETRACE, retrace
from support.project import BLUE, GLES, GREEN, VULKAN, Project, pixels, run_printed, square_picture, square_trace
from support.store import lfs_pointer
from support.waiting import eventually


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "checkout", backends=("mine",))
    project.settings["backends"] = {"base": {"extends": GLES, "env": {"A": "1"}}, "mine": {"extends": "base"}}
    project.add("a", env={"FILE": "{manifest}/file"})
    return project


def report(project, *arguments, status):
    return retrace("report", project.output, *arguments, status=status).output


def set_keys(**keys):
    return lambda project: project.cases["a"].update(keys)


CHANGES = {
    "golden": lambda project: project.paint("a.png", GREEN),
    "golden:": lambda project: project.golden("a").unlink(),
    "golden: a": lambda project: project.cases["a"].update(alternate_golden=project.paint("b.png", GREEN).name),
    "trace": lambda project: square_trace(GREEN).save(project.folder / "a.trace"),
    "call": set_keys(target_call=3),
    "threshold": set_keys(ssim_threshold=0.999),
    "crop.x": set_keys(crop_x=1),
    "ignore": set_keys(ignore=[[0, 0, 1, 1]]),
    "local_check.mode": set_keys(local_check="strict"),
    "env.FILE": set_keys(env={"FILE": "{manifest}/other"}),
    "replayer": set_keys(replayer="apitrace"),
    "coherent_as_flush": set_keys(coherent_as_flush=True),
    "known_messages": set_keys(known_messages=[{"match": "x", "reason": "y"}]),
    "backends.base.env.A": lambda project: project.settings["backends"]["base"].update(env={"A": "2"}),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_result_is_stale_after_a_change_of(project, what):
    project.paint("a.png", BLUE)
    project.run(status=1)
    assert "stale" not in report(project, "--manifest", project.manifest, status=1).replace(str(project.folder), "")
    CHANGES[what](project)
    project.save()
    before = {file: file.read_bytes() for file in project.folder.glob("*.*")}
    assert f"another {what}" in report(project, "--manifest", project.manifest, status=1)
    assert f"another {what}" in retrace("approve", project.manifest, project.output, status=1).output
    assert {file: file.read_bytes() for file in project.folder.glob("*.*")} == before


def test_a_pass_is_no_longer_green_but_holds_in_another_checkout(project, tmp_path):
    project.run()
    project.folder = project.folder.rename(tmp_path / "merge")
    project.output, project.manifest = project.folder / "results", project.folder / "cases.yaml"
    merge = ("--manifest", project.manifest)
    report(project, *merge, status=0)
    for file in project.golden("a"), project.folder / "a.trace":
        file.write_bytes(lfs_pointer(file.read_bytes()))
    report(project, *merge, status=0)
    (project.folder / "a.trace").write_bytes(lfs_pointer(b"newer"))
    assert "the result is stale: it belongs to another trace" in report(project, *merge, status=1)
    (project.folder / "a.trace").unlink()  # A merge job need not fetch the traces.
    report(project, *merge, status=0)
    project.cases["a"]["expected_failure"] = "bug 7"
    project.save()
    assert "another expected_failure" in report(project, *merge, status=1)


def test_a_trace_that_was_packed_anew_is_the_same(project):
    project.run()
    with tarfile.open(project.folder / "a.tgz", "w:gz") as archive:
        archive.add(project.folder / "a.trace", "a.trace")
    project.cases["a"]["trace_archive"] = "a.tgz"
    project.save()
    report(project, "--manifest", project.manifest, status=0)


def test_a_result_belongs_to_one_build_of_one_library(project, tmp_path):
    library = shutil.copy(FAULT_LAYER, tmp_path / "libmine.so")
    project.add("b", picture=BLUE)
    merge = ("--manifest", project.manifest, "--case", "a")
    project.run("--case", "a")
    assert "another library" in report(project, *merge, "--library", library, status=1)
    assert "another driver" in report(project, *merge, "--device", "NVIDIA", status=1)
    project.run("--library", library, status=1)
    report(project, *merge, "--library", library, status=0)
    report(project, *merge, status=0)

    with open(library, "ab") as file:
        file.write(b"built anew")
    assert "another library" in report(project, *merge, "--library", library, status=1)
    assert "another library" in retrace("approve", project.manifest, project.output, "--library", library,
                                        status=1).output
    run_printed(project.result("b", "mine")["commands"]["approve"])
    project.run("--library", library, "--case", "b")
    assert "a later run in its folder had another build" in report(project, status=1)


def test_an_old_passing_picture_does_not_replace_a_new_golden(project):
    project.add("b")
    project.run()
    project.paint("b.png", GREEN)
    project.run("--case", "a")
    for options in [], ["--as-override", "--backend", "mine"]:
        assert "b.png has changed since" in retrace("approve", project.manifest, project.output, *options,
                                                    status=1).output
    assert pixels(project.golden("b")) == pixels(square_picture(GREEN))


def test_one_run_serves_to_approve_a_golden_and_then_an_override(tmp_path):
    project = Project(tmp_path, backends=(GLES, VULKAN))
    project.add("a", picture=BLUE, backend_overrides={VULKAN: {"env": {"RETRACE_FAULT": "tint:1"}}})
    project.run("--library", FAULT_LAYER, status=1)
    run_printed(retrace("approve", project.manifest, project.output, status=1).stdout.splitlines()[2])
    project.run("--library", FAULT_LAYER)


def test_a_result_of_the_first_release_is_compared_as_far_as_it_goes(project):
    project.cases["a"]["coherent_as_flush"] = True
    project.paint("a.png", BLUE)
    project.save()
    project.run(status=1)
    result = project.result("a", "mine")
    for owner, keys in [(result, ["inputs", "run", "local_check"]), (result["gate"]["local_check"], ["mode"]),
                        (result["shot"], ["coherent_as_flush", "single_thread", "replayer"])]:
        for key in keys:
            del owner[key]
    (project.row_folder("a", "mine") / "result.json").write_text(json.dumps(result))
    shutil.rmtree(project.output / "plans")

    assert "is stale" not in report(project, "--manifest", project.manifest, status=1)
    project.paint("a.png", GREEN)
    assert "another golden" in retrace("approve", project.manifest, project.output, status=1).output
    project.paint("a.png", BLUE)
    retrace("approve", project.manifest, project.output)
    assert pixels(project.golden("a")) == pixels(square_picture())


def test_a_run_that_was_killed_in_a_hanging_row_fails_the_report(project):
    project.add("hangs", env={"RETRACE_FAULT": "hang:1"})
    project.add("later")
    log = project.row_folder("hangs", "mine") / "log.txt"
    command = [RETRACE, "run", project.manifest, "--output", project.output, "--library", FAULT_LAYER]
    with subprocess.Popen(command) as process:
        try:
            eventually(lambda: log.exists() and "hanging in pid" in log.read_text())
        finally:
            process.send_signal(signal.SIGKILL)
    output = report(project, status=1)
    assert "2 of 3 rows failed" in output and "ended early" in output

    del project.cases["hangs"]
    project.save()
    project.run()
    assert "All 2 rows passed" in report(project, status=0)


def test_one_shard_of_two_fails_the_report(project):
    project.add("b")
    for shard in 1, 2:
        retrace("run", project.manifest, "--shard", f"{shard}/2", "--output", f"shard-{shard}")
    assert "1 of 2 rows failed" in retrace("report", "shard-1", status=1).output
    assert "--manifest" not in retrace("report", "shard-1", "shard-2").output
    retrace("report", "shard-1", "--manifest", project.manifest, "--shard", "1/2")

    # An earlier run's results do not stand in for the other shard, and a whole run needs none.
    project.run()
    project.run("--shard", "1/2")
    assert "shard-2-of-2" in report(project, status=1)
    project.run()
    report(project, status=0)


def test_one_shard_of_googletest_fails_the_report(project):
    project.add("b")
    for index in 0, 1:
        project.run_gtest(env={"GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": index})
        report(project, status=1 - index)


def test_a_damaged_plan_is_named(project):
    project.run()
    plan, = (project.output / "plans").iterdir()
    assert json.loads(plan.read_text())["run"] == project.result("a", "mine")["run"]
    for text in "{", "{}", '{"rows": 1}':
        plan.write_text(text)
        assert plan.name in report(project, status=2)
