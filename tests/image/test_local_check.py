"""The local check objects to each kind of small fault, and to nothing that sound drivers differ in."""
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from support.pictures import diff, noise
from support.programs import CORPUS, needs_corpus, retrace, run

WIDTH, HEIGHT = 320, 200


def scene():
    """A calm sky above row 100, and a grainy ground below it."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    picture = np.dstack([60 + x // 8, 80 + y // 4, 150 + 0 * x])
    picture[100:] = 50 + noise(WIDTH, 100) // 3
    picture[(x - 260) ** 2 + (y - 50) ** 2 < 900] = (240, 220, 60)
    return picture


def painted(where, colour):
    picture = scene()
    picture[where] = colour
    return picture


def tinted(where, shift):
    picture = scene()
    picture[where] += shift
    return picture


def with_text(text, at=(20, 20), colour="white"):
    image = Image.fromarray(scene().astype(np.uint8))
    ImageDraw.Draw(image).text(at, text, fill=colour)
    return np.asarray(image).astype(int)


def moved(picture, dx, dy):
    padded = np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge")
    return padded[1 - dy:1 - dy + picture.shape[0], 1 - dx:1 - dx + picture.shape[1]]


def scatter(count):
    random = np.random.RandomState(3)
    return random.randint(0, HEIGHT, count), random.randint(0, WIDTH, count)


def regions(golden, actual, *options):
    return [(r["x"], r["y"], r["width"], r["height"]) for r in diff(golden, actual, *options)["regions"]]


FAULTS = {
    "block": (painted(np.s_[30:34, 50:54], 255), (50, 30, 4, 4)),
    "thin line": (painted(np.s_[41, 10:40], 0), (10, 41, 30, 1)),
    "thin line over grain": (painted(np.s_[120:160, 77], 190), (77, 120, 1, 40)),
    "diagonal": (painted((np.arange(110, 140), np.arange(20, 50)), 200), (20, 110, 30, 30)),
    "dotted line": (painted(np.s_[41, 10:100:4], 255), (10, 41, 89, 1)),
    "faint line": (tinted(np.s_[41, 10:90], 16), (10, 41, 80, 1)),
    "top row": (painted(np.s_[0], 0), (0, 0, WIDTH, 1)),
    "bottom row": (painted(np.s_[-1, 30:90], 0), (30, HEIGHT - 1, 60, 1)),
    "last column": (painted(np.s_[:, -1], 0), (WIDTH - 1, 0, 1, HEIGHT)),
    "slight tint": (tinted(np.s_[16:80, 40:160], (5, 0, 0)), (40, 16, 120, 64)),
    "slight tint over grain": (tinted(np.s_[120:184, 40:160], (0, 0, -6)), (40, 120, 120, 64)),
    "tint of the frame": (tinted(np.s_[:], (0, 5, 0)), (0, 0, WIDTH, HEIGHT)),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_and_framed_in_either_direction(name):
    faulty, region = FAULTS[name]
    assert regions(scene(), faulty) == [region]
    assert regions(faulty, scene()) == [region]


@pytest.mark.parametrize("golden, actual", [("v1.2", ""), ("Score 1780", "Score 4315"), ("Options", "Quit")])
def test_small_text_that_is_missing_or_changed(golden, actual):
    [(x, y, width, height)] = regions(with_text(golden), with_text(actual))
    assert 20 <= x < x + width <= 85 and 20 <= y < y + height <= 33


def test_small_text_over_grain():
    [(x, y, width, height)] = regions(with_text("iiiiiiii", (20, 140), (170, 170, 170)), scene())
    assert 20 <= x < x + width <= 100 and 140 <= y < y + height <= 153


def test_scattered_wrong_pixels():
    assert regions(scene(), painted(scatter(60), (255, 0, 255)))
    assert regions(moved(scene(), 1, 0), painted(scatter(200), (255, 0, 255))), "also among edges that moved"


def test_dense_noise_over_grain():
    assert regions(scene(), painted(np.s_[120:160:2, 100:160:2], 190)) == [(100, 120, 59, 39)]


RAMP = np.dstack([np.tile(np.clip(np.arange(WIDTH) * 5 - 500, 0, 255), (HEIGHT, 1))] * 3)
BENIGN = {
    "a few stray pixels": (scene(), painted(scatter(12), 255)),
    "rounding": (scene(), scene() + 2),
    "dither": (scene(), scene() + noise(WIDTH, HEIGHT, seed=5) // 16 - 8),
    "text that moved": (with_text("Score 1780"), with_text("Score 1780", (21, 21))),
    "a line that moved": (painted(np.s_[41, 10:200], 0), painted(np.s_[42, 11:201], 0)),
    "a line that is wider": (painted(np.s_[41, 10:200], 0), painted(np.s_[41:43, 10:200], 0)),
    "a steep gradient that moved": (RAMP, moved(RAMP, 1, 0)),
    "a frame that moved right": (scene(), moved(scene(), 1, 0)),
    "a frame that moved up and left": (scene(), moved(scene(), -1, -1)),
}


@pytest.mark.parametrize("name", BENIGN)
def test_what_drivers_may_differ_in(name):
    assert regions(*BENIGN[name]) == []


def test_a_line_may_move_out_of_the_crop_or_into_an_ignored_rectangle():
    pair = painted(np.s_[41, 10:200], 0), painted(np.s_[42, 10:200], 0)
    assert regions(*pair, "--crop", "0,0,0,42") == regions(*pair, "--ignore", "0,42,0,0") == []


def test_regions_count_from_the_frame_and_come_largest_first():
    actual = painted(np.s_[30:34, 50:54], 255)
    actual[60:70, 120:140] = 0
    assert regions(scene(), actual, "--crop", "33,21,0,0") == [(120, 60, 20, 10), (50, 30, 4, 4)]


def test_the_last_region_holds_those_past_the_limit():
    y, x = np.mgrid[:480, :480]
    found = regions(np.zeros((480, 480, 3)), np.dstack([(x % 24 < 5) * (y % 24 < 5) * 255] * 3))
    assert len(found) == 256 and found[0] == (0, 0, 5, 5) and found[-1] == (0, 288, 461, 173)


def test_the_settings():
    actual = tinted(np.s_[30:35, 50:55], 40)
    assert diff(scene(), actual)["ssim"] > 0.99 and not diff(scene(), actual)["passed"]
    for options in (["--no-local-check"], ["--min-patch", "26"], ["--tolerance", "80"]):
        assert diff(scene(), actual, *options)["passed"], options
    assert regions(scene(), painted(np.s_[30, 50], 255), "--min-patch", "1") == [(50, 30, 1, 1)]


def dimmed(picture, gain=0.1):
    return np.rint(np.asarray(picture) * gain).astype(int)


@pytest.mark.parametrize("name", ["block", "thin line", "thin line over grain", "diagonal", "dotted line", "top row"])
def test_a_fault_in_a_dark_scene_is_found_also_beside_a_bright_display(name):
    golden, actual = dimmed(scene()), dimmed(FAULTS[name][0])
    golden[168:, 200:] = actual[168:, 200:] = 255
    assert regions(golden, actual)


@pytest.mark.parametrize("name", BENIGN)
def test_what_drivers_may_differ_in_also_in_the_dark(name):
    golden, actual = (dimmed(np.clip(picture, 0, 255)) for picture in BENIGN[name])
    assert regions(golden, actual + 1) == []


def test_rounding_twice_is_no_fault_in_the_dark():
    assert regions(dimmed(scene()), dimmed(scene()) + 2) == []


SLIGHT_FAULTS = {
    "a faint patch": (scene(), tinted(np.s_[130:136, 50:56], 12)),
    "3% darker": (scene(), dimmed(scene(), 0.97)),
    "two levels in one channel": (scene(), tinted(np.s_[20:22, 20:22], (0, 0, 2))),
    "a shift": (scene(), moved(scene(), 1, 0)),
    "banding": (scene(), scene() // 4 * 4 + 1),
    "another digit": (with_text("Score 1780"), with_text("Score 1788")),
    "many stray pixels": (scene(), painted(scatter(20), 255)),
}


@pytest.mark.parametrize("name", SLIGHT_FAULTS)
def test_the_strict_check_finds_slight_faults(name):
    assert regions(*SLIGHT_FAULTS[name], "--strict")


def test_the_strict_check_passes_rounding_and_a_few_stray_pixels():
    actual = painted(scatter(12), 250) + noise(WIDTH, HEIGHT, seed=5) % 3 - 1
    assert regions(scene(), actual, "--strict") == []
    assert diff(scene(), scene() + 1, "--strict")["passed"]


def test_the_strict_check_frames_a_fault_and_keeps_to_the_gate():
    pair = SLIGHT_FAULTS["a faint patch"]
    assert [diff(*pair, *strict)["local_check"] for strict in ([], ["--strict"])] == ["tolerant", "strict"]
    assert regions(*pair, "--strict", "--crop", "9,9,0,0") == [(50, 130, 6, 6)]
    assert regions(*pair, "--strict", "--ignore", "50,130,6,6") == []
    assert "cannot be combined" in retrace("diff", "golden.png", "actual.png", "--strict", "--tolerance", 9,
                                           status=2).stderr


@needs_corpus
@pytest.mark.parametrize("name, options", [("dark", []), *((name, ["--strict"]) for name in (
    "dark", "glyph24", "nearest", "rgb565", "shift"))])
def test_the_slight_faults_of_the_corpus(name, options):
    assert regions(*(CORPUS / "subtle" / f"{name}.{side}.png" for side in ("good", "bad")), *options)


@needs_corpus
def test_the_pairs_of_the_corpus_at_a_tenth_of_their_brightness():
    found = {"fault": [], "benign": []}
    for line in (CORPUS / "verdict.tsv").read_text().splitlines()[1:]:
        kind, *files = line.split("\t")[:3]
        found[kind].append(bool(regions(*(dimmed(Image.open(CORPUS / file).convert("RGB")) for file in files))))
    # The other two then differ by no more than five levels, in a few hundred pixels.
    assert sum(found["fault"]) >= 45 and not any(found["benign"])


@needs_corpus
@pytest.mark.skipif(not shutil.which("eglretrace"), reason="apitrace is not installed")
@pytest.mark.parametrize("name, call, other", [
    ("glmark2-es2_refract", 2680, "softpipe"), ("gltrim-tests_textured_cube", 12705, "softpipe"),
    ("glmark2-es2_terrain", 3691, "zink")])
def test_speckle_between_two_sound_drivers(name, call, other):
    for driver in ("llvmpipe", other):
        run("eglretrace", "--headless", "-b", "--singlethread", "-S", call, "-s", f"{driver}.",
            CORPUS / "traces" / f"{name}.trace",
            env={"WAFFLE_PLATFORM": "surfaceless_egl", "GALLIUM_DRIVER": driver, "LIBGL_ALWAYS_SOFTWARE": 1})
    verdict = diff(*(Path(f"{driver}.{call:010}.png") for driver in ("llvmpipe", other)))
    assert verdict["differing_pixels"] > 1000 and verdict["regions"] == []
