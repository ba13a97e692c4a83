"""A full disk, a read-only checkout, Ctrl-C, SIGKILL and two runs at once lose no golden and give no false pass."""
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import BUILD, RETRACE
from support.project import BLUE, Project, pixels, square_picture
from support.waiting import eventually, has_ended


def disk(fault, folder):
    return {"LD_PRELOAD": BUILD / "lib" / "libdisk_faults.so", "DISK_FAULT": fault, "DISK_FAULT_FOLDER": folder}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "checkout")
    project.output = tmp_path / "results"
    project.add("stale", picture=BLUE)
    return project


@pytest.mark.parametrize("fault, cause", [("full", "No space left on device"), ("read-only", "Read-only file system")])
def test_a_golden_that_cannot_be_written_stays_as_it_was(project, fault, cause):
    project.add("missing", picture=None)
    project.add("sound")
    before = contents(project.folder)
    project.run("--update-goldens", env=disk(fault, project.folder), status=1)
    assert contents(project.folder) == before
    assert [project.result(name)["status"] for name in project.cases] == ["error", "error", "pass"]
    assert cause in project.result("stale")["message"] and "stale.png" in project.result("stale")["message"]


@pytest.mark.parametrize("fault, cause", [("full", "No space left on device"), ("read-only", "Read-only file system")])
def test_a_result_that_cannot_be_written_is_no_pass(project, fault, cause):
    project.run("--update-goldens")
    assert cause in project.run(env=disk(fault, project.output), status=1).output
    assert project.statuses() == {}


def test_sigkill_in_the_middle_of_writing_a_golden_loses_nothing(project):
    before = contents(project.folder)
    project.run("--update-goldens", env=disk("kill", project.folder), status=-signal.SIGKILL)
    # Only on a file system without nameless files does the part that was written stay, under a hidden name.
    assert {file: data for file, data in contents(project.folder).items() if file.suffix != ".part"} == before
    assert project.statuses() == {}
    project.run("--update-goldens")
    assert pixels(project.golden("stale")) == pixels(square_picture())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process_and_no_old_pass(project, ending):
    project.add("later")
    project.run("--case", "later")
    project.cases["stale"]["env"] = {"RETRACE_FAULT": "hang:1"}
    project.save()
    before = contents(project.folder)
    log = project.row_folder("stale") / "log.txt"

    command = [RETRACE, "run", project.manifest, "--output", project.output, "--library", FAULT_LAYER,
               "--update-goldens"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            worker = eventually(lambda: log.exists() and log.read_text().partition("hanging in pid ")[2].strip())
            process.send_signal(ending)
            assert process.wait(300) == -ending
        finally:
            process.kill()
    eventually(lambda: has_ended(worker))
    assert project.statuses() == {} and contents(project.folder) == before


def test_two_updates_at_once_in_one_output_folder(project):
    project.add("missing", picture=None)
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: project.run("--update-goldens", "-j", 2).output, range(2)))
    assert sum(output.count(" replaced ") + output.count(" created ") for output in outputs) == 2
    assert project.statuses() == {"stale/DirectGLES": "pass", "missing/DirectGLES": "pass"}
    assert pixels(project.golden("stale")) == pixels(project.golden("missing")) == pixels(square_picture())
    assert (project.row_folder("stale") / "log.txt").read_text().count("retrace: pass") == 1
