"""A row of a shard matrix runs as it is."""
import json

from support.programs import retrace
from support.project import Project


def shard_rows(project, stem):
    listing = retrace("cases", project.manifest, "--format", f"github-{stem}-shard-matrix").stdout
    return [json.dumps({**row, "id": "added by the workflow"}) for row in json.loads(listing)["include"]]


def test_each_row_runs_its_own_cases_in_its_own_lane(tmp_path):
    project = Project(tmp_path)
    project.add("a", verify=True)
    project.add("b")
    _, acceptance = shard_rows(project, "test-transport")
    project.run("--matrix-row", acceptance)
    assert project.statuses() == {"a/DirectGLES.inproc": "pass", "b/DirectGLES.inproc": "pass"}

    project.output = tmp_path / "verify"
    project.run("--matrix-row", *shard_rows(project, "verify"), "--lane", "verify")
    assert project.statuses() == {"a/DirectGLES.verify": "pass"}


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
