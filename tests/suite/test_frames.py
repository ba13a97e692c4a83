"""`retrace frames`, and --frame on the other commands."""
import json
from pathlib import Path

import pytest
from PIL import Image

from support.fault_layer import FAULT_LAYER, write_stripes
from support.help import all_help, options
from support.programs import retrace
from support.project import BLUE, GREEN, RED, Project, pixels, square_picture, square_trace

TRACE = "project/game.trace"


@pytest.fixture
def calls():
    return Project("project").add_targets("game", [RED, GREEN, BLUE])


def squares_on(sheet):
    """The colours of the first row of pictures, from left to right."""
    picture = Image.open(sheet)
    row = [picture.getpixel((x, 40)) for x in range(picture.width)]
    return list(dict.fromkeys(colour for colour in row if colour in (RED, GREEN, BLUE)))


def test_the_list_has_each_frames_calls_and_draws():
    draws, last = write_stripes(frames=2)
    first, second = json.loads(retrace("frames", "stripes.trace", "--json", "--no-sheet").stdout)["frames"]
    assert first == {"frame": 0, "first_call": 0, "last_call": draws[2] + 1, "calls": draws[2] + 2, "draws": 3}
    line = retrace("frames", "stripes.trace", "--no-sheet", "--from", 1).stdout.splitlines()[-1]
    assert list(map(int, line.split())) == list(second.values()) == [1, draws[2] + 2, last, last - draws[2] - 1, 3]
    assert not list(Path().glob("*.png"))


@pytest.mark.parametrize("arguments, colours", [
    ([], [RED, GREEN, BLUE]), (["--pictures", 2], [RED, BLUE]), (["--pictures", 1], [BLUE]),
    (["--from", 1, "--to", 1], [GREEN]), (["--from", 1, "--to", 99], [GREEN, BLUE])])
def test_the_sheet_spreads_its_pictures_over_the_frames(calls, arguments, colours):
    retrace("frames", TRACE, *arguments)
    assert squares_on("game.frames.png") == colours


def test_large_frames_are_made_small():
    write_stripes(size=(1024, 512))
    retrace("frames", "stripes.trace", "-o", "sheet.png")
    assert squares_on("sheet.png") == [RED, GREEN, BLUE] and max(Image.open("sheet.png").size) < 300


def test_a_crash_leaves_the_frames_before_it_on_the_sheet(calls):
    done = retrace("frames", TRACE, "--library", FAULT_LAYER, env={"RETRACE_FAULT": "crash:3"}, status=1)
    assert "the driver crashed" in done.stderr and squares_on("game.frames.png") == [RED, GREEN]


@pytest.mark.parametrize("arguments, cause", [
    (["frames", TRACE, "--from", 3], "has 3 frames"), (["frames", TRACE, "--from", 2, "--to", 1], "--to"),
    (["frames", TRACE, "--pictures", 0], "--pictures"), (["frames", TRACE, "-o", TRACE], "would replace the trace"),
    (["replay", TRACE, "--frame", 3, "-o", "a.png"], "no frame 3"),
    (["profile", TRACE, "--frame", 1, "--call", 1], "exclude each other")])
def test_what_cannot_be_meant_is_refused(calls, arguments, cause):
    assert cause in retrace(*arguments, status=2).stderr


def test_a_file_that_is_cut_short_lists_its_whole_frames_and_says_so():
    square_trace(frames=40).save("cut.trace", chunk_size=512)
    assert retrace("frames", "cut.trace", "--no-sheet").stderr == ""
    Path("cut.trace").write_bytes(Path("cut.trace").read_bytes()[:-700])
    done = retrace("frames", "cut.trace", "--no-sheet")
    assert "is cut short" in done.stderr and 10 < done.stdout.count("\n") < 40


def test_a_frame_stands_for_the_call_that_ends_it(calls):
    retrace("replay", TRACE, "--frame", 1, "--frame", 0, "-o", "{call}.png")
    assert [pixels(Path(f"{call}.png")) for call in calls[:2]] == [pixels(square_picture(c)) for c in (RED, GREEN)]
    assert json.loads(retrace("profile", TRACE, "--frame", 1, "--json").stdout)["summarized_frames"] == 2
    for frame, status in ((1, 0), (2, 1)):
        retrace("bisect", TRACE, "--frame", frame, "--bad-library", FAULT_LAYER, "--bad-env", "RETRACE_FAULT=drop:3",
                status=status)


def test_every_command_that_takes_a_call_takes_a_frame():
    takers = [options(text) for text in all_help().values() if "--call" in options(text)]
    assert len(takers) >= 5 and all("--frame" in names for names in takers)
