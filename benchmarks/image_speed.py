"""Runs image_benchmark."""
import json

from measure import Section, at_least, factor, milliseconds, note, run, table
from workbench import PROGRAMS, Workbench

DIFFERING = {"slight_noise": "every sample differs by 1 to 3", "medium_noise": "by 1 to 26",
             "strong_noise": "by 1 to 128", "speckle_on_texture": "by 1 to 40, on a grainy picture"}


def image(bench: Workbench) -> Section:
    note("image")
    output = run([PROGRAMS / "image_benchmark", "--benchmark_format=json", "--benchmark_min_time=0.3",
                  "--benchmark_enable_random_interleaving", f"--benchmark_repetitions={max(bench.rounds, 2)}"]).output
    seconds = {entry["run_name"].split("/")[-2]: entry["real_time"] / 1000
               for entry in json.loads(output)["benchmarks"] if entry.get("aggregate_name") == "median"}
    peers = seconds["five_opencv_blurs"], seconds["opencv_ssim"]
    rows = [[text, milliseconds(seconds[name]), *(factor(peer / seconds[name]) for peer in peers)]
            for name, text in {**DIFFERING, "equal": "equal pictures"}.items()]
    head = ["Pictures", "retrace", f"Against five blurs alone ({milliseconds(peers[0])})",
            f"Against all of OpenCV's SSIM ({milliseconds(peers[1])})"]
    slowest = max(seconds[name] for name in DIFFERING)
    return Section("Windowed SSIM and the local check at 1080p", table(head, rows),
                   [at_least("SSIM and local check, slowest pair", "five OpenCV blurs", peers[0] / slowest, 3)])
