"""retrace diff: the files that it reads, the two SSIMs, its options and its pictures."""
import csv
import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from support.pictures import diff, noise, save
from support.programs import CORPUS, capped, needs_corpus, retrace

C1, C2 = 6.5025, 58.5225


def ssim(x, y, mean):
    """The textbook formula in doubles, as an oracle."""
    x, y = x.astype(float), y.astype(float)
    mx, my = mean(x), mean(y)
    vx, vy, xy = mean(x * x) - mx * mx, mean(y * y) - my * my, mean(x * y) - mx * my
    return (2 * mx * my + C1) * (2 * xy + C2) / ((mx * mx + my * my + C1) * (vx + vy + C2))


def gaussian(values):
    weights = np.exp(-np.arange(-5, 6) ** 2 / 4.5)
    for axis in (0, 1):
        values = np.lib.stride_tricks.sliding_window_view(values, 11, axis) @ (weights / weights.sum())
    return values


def global_ssim(x, y):
    return ssim(x.reshape(-1, 3), y.reshape(-1, 3), lambda values: values.mean(0)).mean()


def noisy_pair(width, height):
    golden = noise(width, height)
    return golden, np.clip(golden + noise(width, height, seed=2) // 4 - 32, 0, 255)


@needs_corpus
def test_the_corpus_pairs_get_their_scores_and_verdicts():
    rows = list(csv.DictReader((CORPUS / "verdict.tsv").open(), delimiter="\t"))
    misjudged = []
    for row in rows:
        for metric in ("windowed", "global"):
            verdict = diff(CORPUS / row["golden"], CORPUS / row["actual"], "--metric", metric)
            assert verdict["ssim"] == pytest.approx(float(row[f"{metric}_ssim"]), abs=1e-5), row
        if bool(verdict["regions"]) != (row["kind"] == "fault"):
            misjudged.append(row["actual"])
    assert rows and misjudged == []


@pytest.mark.parametrize("size", [(11, 11), (12, 40), (42, 192), (43, 193), (203, 301)])
def test_both_scores_are_the_textbook_ones_whatever_the_tiles(size):
    golden, actual = noisy_pair(*size)
    actual[:, 70:150] = golden[:, 70:150]
    assert diff(golden, actual)["ssim"] == pytest.approx(ssim(golden, actual, gaussian).mean(), abs=1e-5)
    assert diff(golden, actual, "--metric", "global")["ssim"] == pytest.approx(global_ssim(golden, actual), abs=1e-9)


@pytest.mark.parametrize("levels", [(255, 254), (255, 127), (255, 0), (0, 1), (201, 90)])
def test_flat_pictures_keep_their_precision(levels):
    golden, actual = (np.full((30, 30, 3), level) for level in levels)
    assert diff(golden, actual)["ssim"] == pytest.approx(global_ssim(golden, actual), abs=1e-4)


@pytest.mark.parametrize("width, height", [(1, 1), (10, 10), (3, 40), (40, 10)])
def test_a_crop_smaller_than_the_window_is_scored_as_one_window(width, height):
    golden, actual = noise(50, 50), noise(50, 50, seed=2)
    part = np.s_[5:5 + height, 4:4 + width]
    verdict = diff(golden, actual, "--crop", f"4,5,{width},{height}")
    assert verdict["ssim"] == pytest.approx(global_ssim(golden[part], actual[part]))
    assert not verdict["passed"]
    assert diff(golden, golden, "--crop", f"4,5,{width},{height}")["ssim"] == 1


def test_a_crop_size_of_zero_reaches_the_edge():
    golden, actual = noisy_pair(60, 50)
    assert diff(golden, actual, "--crop", "7,9,0,0")["ssim"] == diff(golden[9:, 7:], actual[9:, 7:])["ssim"]


def test_a_threshold_of_one_admits_equal_pictures_only():
    golden = noise(300, 300)
    actual = golden.copy()
    actual[0, 0, 0] ^= 1
    assert diff(golden, golden, "--threshold", "1")["passed"]
    assert not diff(golden, actual, "--threshold", "1")["passed"]


@pytest.mark.parametrize("metric", ["windowed", "global"])
def test_ignored_rectangles_neither_fail_a_picture_nor_lift_its_score(metric):
    golden, noisy = noisy_pair(120, 60)
    actual = golden.copy()
    actual[10:30, 10:30] = actual[40:, 100:] = 0
    verdict = diff(golden, actual, "--metric", metric, "--ignore", "10,10,20,20", "--ignore", "100,40,999,0")
    assert (verdict["ssim"], verdict["regions"], verdict["differing_pixels"]) == (1, [], 0)
    assert len(diff(golden, actual, "--crop", "5,5,0,0", "--ignore", "10,10,20,20")["regions"]) == 1
    whole, part = (diff(golden, noisy, "--metric", metric, *more)["ssim"] for more in ([], ["--ignore", "60,0,0,0"]))
    assert part == pytest.approx(whole, abs=0.003)


@pytest.mark.parametrize("options, message", [
    (["--crop", "30,0,11,5"], "the crop 30,0,11,5 reaches outside the 40x30 picture"),
    (["--crop", "0,30,0,0"], "reaches outside"),
    (["--crop", "1,1,2147483647,1"], "reaches outside"),
    (["--crop", "1,2,3"], "X,Y,W,H"),
    (["--ignore", "0,0,0,0"], "leave nothing to compare"),
    (["--threshold", "1.5"], "from 0 to 1"),
    (["--threshold", "nan"], "not a number"),
    (["--tolerance", "256"], "from 0 to 255"),
    (["--min-patch", "0"], "1 or more"),
    (["--metric", "psnr"], "psnr"),
])
def test_unusable_options(options, message):
    picture = save("a.png", noise(40, 30))
    assert message in retrace("diff", picture, picture, *options, status=2).stderr


def test_pictures_of_different_sizes():
    done = retrace("diff", save("a.png", noise(40, 30)), save("b.png", noise(30, 40)), status=2)
    assert "the golden is 40x30 and the actual picture is 30x40" in done.stderr


def png(width, height, depth, colour_type, rows, interlaced=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def test_every_kind_of_png_reads_like_the_plain_one(tmp_path):
    colours = Image.fromarray(noise(37, 21).astype(np.uint8)).quantize(16)
    rgb = np.asarray(colours.convert("RGB"))
    grey = rgb[..., 0]
    adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    colours.save("rgb-palette.png", bits=4)
    colours.save("rgb-palette-trns.png", transparency=3)
    colours.convert("RGB").save("rgb-trns.png", transparency=tuple(rgb[0, 0]))
    Image.fromarray(np.dstack([rgb, grey])).save("rgb-alpha.png")
    Image.fromarray(grey).save("grey-plain.png")
    Image.fromarray(np.dstack([grey, grey // 2])).save("grey-alpha.png")
    Image.fromarray(grey > 127).save("bits-one.png")
    for name, content in {
        "rgb-16.png": png(37, 21, 16, 2, rgb.repeat(2, 2)),
        "rgb-alpha-16.png": png(37, 21, 16, 6, np.dstack([rgb, grey]).repeat(2, 2)),
        "grey-16.png": png(37, 21, 16, 0, grey.repeat(2, 1)),
        "rgb-interlaced.png": png(37, 21, 8, 2, [row for x, y, dx, dy in adam7 for row in rgb[y::dy, x::dx]], 1),
    }.items():
        (tmp_path / name).write_bytes(content)
    for kind, plain in {"rgb": rgb, "grey": np.dstack([grey] * 3), "bits": np.dstack([(grey > 127) * 255] * 3)}.items():
        for file in tmp_path.glob(f"{kind}-*.png"):
            assert diff(file, plain)["differing_pixels"] == 0, file.name


SOUND = png(20, 20, 8, 2, noise(20, 20).astype(np.uint8))
BAD_FILES = {
    "is empty": b"",
    "is not a PNG file": b"<html>404</html>",
    "is a JPEG file": b"\xff\xd8\xff\xe0",
    "is a Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n",
    "is a damaged PNG file: it is cut short": SOUND[:500],
    "is a damaged PNG file": SOUND[:500] + bytes([SOUND[500] ^ 1]) + SOUND[501:],
    "is a damaged PNG file: it is too short for 16000x16000 pixels": png(16000, 16000, 8, 2, []),
    "is 40000x1; the limit": png(40000, 1, 8, 2, []),
    "is 30000x30000; the limit": png(30000, 30000, 8, 2, []),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, message):
    (tmp_path / "bad.png").write_bytes(BAD_FILES[message])
    done = retrace("diff", "bad.png", save("a.png", noise(20, 20)), status=2, preexec_fn=capped(512))
    assert f"bad.png: {message}" in done.stderr


def test_a_png_that_is_packed_as_tightly_as_can_be_is_read(tmp_path):
    (tmp_path / "a.png").write_bytes(png(4096, 4096, 1, 0, np.zeros((4096, 512), np.uint8)))
    retrace("diff", "a.png", "a.png", "--crop", "0,0,20,20")


def test_the_outputs_show_where_the_pictures_differ():
    golden = np.full((80, 100, 3), 100)
    actual = golden.copy()
    actual[20:30, 40:52] = 200
    actual[60, 10] += 1
    files = save("golden.png", golden), save("actual.png", actual)
    text = retrace("diff", *files, "--crop", "0,0,90,0", "-o", "out/diff.png", "--ssim-map", "map.png", status=1).stdout
    assert text.startswith("fail: windowed SSIM 0.9") and "wrong pixels in 40,20,12,10" in text
    assert json.loads(retrace("diff", *files, "--json", status=1).stdout)["differing_pixels"] == 121

    shown = np.asarray(Image.open("out/diff.png")).astype(int)
    large, slight, frame, equal = shown[25, 45], shown[60, 10], shown[17, 45], shown[5, 5]
    assert (large.argmax(), slight.argmax(), frame.argmax(), np.ptp(equal)) == (0, 2, 1, 0)
    assert len(np.unique(shown[:, 90:])) == 2, "what lies outside the crop is hatched"
    heat = np.asarray(Image.open("map.png")).astype(int).sum(2)
    assert heat.shape == (80, 100) and heat[20, 40] > 400 and heat[5, 5] < 10
