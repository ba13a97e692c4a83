"""Types the commands of docs/tutorial.md into one shell, as they stand in the page."""
import re
import shlex
from pathlib import Path

import yaml

from support.frame_server import FrameServer
from support.programs import BUILD, SOURCE, needs, run

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (SOURCE / "docs" / "tutorial.md").read_text(), re.S | re.M)


class Shell:
    """Keeps the folder and the exported variables from one command to the next."""

    def __init__(self, monkeypatch):
        self.monkeypatch = monkeypatch

    def type(self, line):
        if line.startswith("retrace serve"):
            return self.serve(shlex.split(line)[2:])
        if line.startswith("cd "):
            self.monkeypatch.chdir(line.split()[1])
            return ""
        if exported := re.match(r"export (\w+)=", line):
            self.monkeypatch.setenv(exported[1], run("bash", "-c", f'{line}\nprintf %s "${exported[1]}"').stdout)
            return ""
        return run("bash", "-c", line, status=1 if line.endswith("# Exits with 1.") else 0).output

    @staticmethod
    def serve(arguments):
        with FrameServer(*arguments) as server:
            water = server.renders()[server.get("frame")["target_render"]]
            assert "Water" in water["groups"]
            assert server.get(f"renders/{water['index']}/state")["pipeline"]["blend.enabled"]["value"] is True
        return ""


@needs("apitrace", "Xvfb", "glmark2-es2")
def test_each_command_does_what_the_page_says(monkeypatch):
    Path("fixtures").symlink_to(SOURCE / "fixtures")
    Path("build").mkdir()
    Path("build/bin").symlink_to(BUILD / "bin")
    shell = Shell(monkeypatch)
    for language, text in BLOCKS:
        if language == "sh":
            output = "".join(map(shell.type, text.splitlines()))
        elif language == "text":
            assert [line for line in text.splitlines() if line not in output] == [], output
        else:
            [shown], [written] = (yaml.safe_load(each)["cases"] for each in (text, Path("cases.yaml").read_text()))
            assert shown.items() <= written.items()
    assert Path("voxel-world.frames.png").is_file()
    assert [case["name"] for case in yaml.safe_load(Path("cases.yaml").read_text())["cases"]] == ["island", "shadow"]
