"""A picture does not become a golden where the replay failed at something that reaches it."""
import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import retrace
from support.project import BLUE, GLES, Project, pixels, square_picture
from support.trace_writer import GlScript


@pytest.mark.parametrize("fault, cause", [
    ("edit:color=col@r", "glCompileShader"), ("lack:glDrawArrays", "glDrawArrays")])
def test_update_approve_and_add_refuse_until_the_message_is_known(tmp_path, fault, cause):
    project = Project(tmp_path / "project")
    project.output = tmp_path / "results"
    project.add("square", picture=BLUE)
    before = {file: file.read_bytes() for file in project.folder.iterdir()}
    library, broken = ("--library", FAULT_LAYER), {"env": {"RETRACE_FAULT": fault}, "status": 1}

    outputs = [project.run(*library, "--update-goldens", **broken).output, project.run(*library, **broken).output,
               retrace("approve", project.manifest, project.output, status=1).output,
               retrace("add", project.manifest, project.folder / "square.trace", "--name", "new", *library,
                       **broken).output]
    for output in outputs:
        assert "can reach the picture" in output and cause in output and "known_messages" in output
    assert "approve" not in project.result("square")["commands"]
    assert {file: file.read_bytes() for file in project.folder.iterdir()} == before

    functions = {message["function"] for message in project.result("square")["messages"] if message["spoils_picture"]}
    project.cases["square"]["known_messages"] = [{"match": name, "reason": "bug 7"} for name in functions]
    project.save()
    project.run(*library, "--update-goldens", env=broken["env"])
    assert pixels(project.golden("square")) != pixels(square_picture(BLUE))
    assert set(project.result("square")["known_messages"]) == functions


def test_an_applications_own_errors_are_no_reason(tmp_path):
    gl = GlScript(64, 64)
    gl.glEnable(0x1234)
    gl.clear()
    gl.colored_quad([1, 0, 0, 1], -0.5, -0.5, 0.5, 0.5)
    gl.swap()
    gl.save(tmp_path / "sloppy.trace")
    retrace("add", "cases.yaml", "sloppy.trace", "--backend", GLES)
    assert pixels(next(tmp_path.glob("*.png"))) == pixels(square_picture())
