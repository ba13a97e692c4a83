"""Rows on the real drivers: those of a shard matrix, and those of the backends and lanes of a manifest."""
import json
import re

from support.programs import retrace
from support.project import Project


def shard_rows(project, stem):
    listing = retrace("cases", project.manifest, "--format", f"github-{stem}-shard-matrix").stdout
    return [json.dumps({**row, "id": "added by the workflow"}) for row in json.loads(listing)["include"]]


def test_each_row_runs_its_own_cases_in_its_own_lane(tmp_path):
    project = Project(tmp_path, backends=["DirectVulkan"])  # Zink has a driver thread on every Mesa.
    project.add("a", verify=True)
    project.add("b")
    _, acceptance = shard_rows(project, "test-transport")
    project.run("--matrix-row", acceptance)
    assert project.statuses() == {"a/DirectVulkan.inproc": "pass", "b/DirectVulkan.inproc": "pass"}

    project.output = tmp_path / "verify"
    project.run("--matrix-row", *shard_rows(project, "verify"), "--lane", "verify")
    assert project.statuses() == {"a/DirectVulkan.verify": "pass"}


def test_a_row_that_cannot_be_run_as_asked_runs_nothing(tmp_path):
    project = Project(tmp_path)
    project.add("a")
    control, _ = shard_rows(project, "test-transport")
    for arguments, cause in [([control, "--lane", "verify"], "--lane verify selects no row"),
                             ([control, "--lane", "verify", "--lane", "monolith"], "one lane"),
                             ([control, "--update-goldens"], "an update of goldens needs them all"),
                             ([control.replace('"a"', '"gone"')], "no case gone"),
                             ([""], "--matrix-row")]:
        assert cause in project.run("--matrix-row", *arguments, status=2).stderr
    assert not project.output.exists()


def test_a_backend_and_a_lane_of_the_manifest_run_and_prove_themselves(tmp_path):
    softpipe = {"extends": "DirectGLES", "env": {"GALLIUM_DRIVER": "softpipe"}, "proof": {"renderer_has": "softpipe"}}
    project = Project(tmp_path, backends=["softpipe"], software_drivers=True)
    project.settings.update(backends={"softpipe": softpipe},
                            lanes={"cold-cache": {"env": {"MESA_SHADER_CACHE_DISABLE": "true"}}})
    project.add("a", lanes=["cold-cache"])
    project.add("fell-back", env={"GALLIUM_DRIVER": "llvmpipe"})
    project.run(status=1)
    assert project.result("a", "softpipe")["status"] == "pass"
    assert project.result("a", "softpipe", "cold-cache")["status"] == "pass"
    assert "softpipe" in project.result("a", "softpipe")["renderer"]
    assert "llvmpipe" in project.result("fell-back", "softpipe")["message"]


def test_pinned_drivers_refuse_the_users_environment(tmp_path):
    project = Project(tmp_path, backends=["DirectGLES", "DirectVulkan"], software_drivers=True)
    project.add("a")
    project.run(env={"GALLIUM_DRIVER": "softpipe"}, status=1)
    assert set(project.statuses().values()) == {"error"}
    project.run()
    assert project.result("a")["renderer"].startswith("llvmpipe")
    assert re.match(r"zink[^(]*\(llvmpipe", project.result("a", "DirectVulkan")["renderer"])

    retrace("hints", project.output)
    hints = json.loads((tmp_path / "trace_duration_hints.json").read_text())
    assert set(hints["linux"]["seconds"]["a"]) == {"DirectGLES", "DirectVulkan"}
