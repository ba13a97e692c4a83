"""What a user gets with no option: `retrace run` on the case that `retrace add` made of a real game."""
import itertools
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from long_trace import write_long_trace
from measure import BenchmarkError, Command, Run, Section, Target, factor, milliseconds, note, race, run, table
from workbench import CORPUS, HEADLESS, PROGRAMS, Workbench

GAMES = {"godot3": 50179, "minetest": 123343, "mpv": 13052, "neverputt": 167772, "supertuxkart": 91382}
CACHES = ("warm", "cold")


@dataclass
class Game:
    name: str
    seconds: dict[tuple[str, str], float]  # By contestant and cache.
    frame_seconds: float
    megabytes: dict[str, float]  # Of the recording, gltrim's trace and ours.
    gltrim_is_right: bool

    def floor(self, cache: str) -> float:
        return self.seconds["start", cache] + self.shader_seconds(cache) + self.frame_seconds

    def shader_seconds(self, cache: str) -> float:
        """What the cache saves the trimmed trace beyond what it saves an empty one."""
        def beyond_start(each: str) -> float:
            return self.seconds["retrace", each] - self.seconds["start", each]
        return max(beyond_start(cache) - beyond_start("warm"), 0)

    def gain(self, peer: str, cache: str) -> float:
        return self.seconds[peer, cache] / self.seconds["retrace", cache]

    def ceiling(self, peer: str, cache: str) -> float:
        return self.seconds[peer, cache] / self.floor(cache)


class Track:
    """The folder of one game, with a shader cache of its own."""

    def __init__(self, bench: Workbench, name: str) -> None:
        self.bench, self.folder = bench, bench.folder / name
        self.folder.mkdir()
        self.cold_caches = itertools.count()

    def run(self, command: Command, cache: str = "warm") -> Run:
        shaders = self.folder / (cache if cache == "warm" else f"cold{next(self.cold_caches)}")
        return run(command, {**HEADLESS, "MESA_SHADER_CACHE_DIR": shaders, "RETRACE_CACHE_DIR": self.folder / "cache"})

    def add(self, trace: Path, call: int) -> Command:
        """Returns the command that runs the case."""
        manifest = self.folder / f"{trace.stem}-suite" / "cases.yaml"
        manifest.parent.mkdir()
        results = ["--output", self.folder / "results"]
        self.run([PROGRAMS / "retrace", "add", manifest, trace, "--call", call, "--backend", "DirectGLES", *results])
        return [PROGRAMS / "retrace", "run", manifest, *results]

    def eglretrace(self, trace: Path, call: int) -> Command:
        return ["eglretrace", "--headless", "--benchmark", "--singlethread", f"--snapshot={call}",
                f"--snapshot-prefix={self.folder}/{trace.stem}-", trace]

    def pixels(self, trace: Path, call: int) -> str:
        """Of the picture that eglretrace took."""
        return self.bench.checksum(str(self.folder / f"{trace.stem}-{call:010}.png"))


def frame_ends(trace: Path) -> list[int]:
    dump = run(["apitrace", "dump", "--calls=frame", trace]).output
    return [int(number) for number in re.findall(r"^(\d+) ", dump, re.MULTILINE)]


def measure_game(bench: Workbench, name: str, call: int) -> Game:
    note(f"games: {name}")
    track = Track(bench, name)
    run(["tar", "-xf", CORPUS / "games" / f"{name}.tar.zst", "-C", track.folder])
    recording, theirs = track.folder / f"{name}.trace", track.folder / "gltrim.trace"
    frame = frame_ends(recording).index(call)
    run(["apitrace", "gltrim", "-f", frame, "-o", theirs, recording])
    suite = track.add(recording, call)
    empty = write_long_trace(track.folder / "empty.trace", frames=1, draws=0)

    made = track.folder / f"{name}-suite"
    run(["tar", "-xf", next(made.rglob("*.tar.zst")), "-C", made])
    ours = next(made.rglob("*.trace")).rename(track.folder / "trimmed.trace")
    our_call, their_call = frame_ends(ours)[-1], frame_ends(theirs)[-1]
    short = {"retrace": suite, "gltrim": track.eglretrace(theirs, their_call),
             "start": [PROGRAMS / "retrace", "replay", empty, "-o", track.folder / "empty.png"]}

    def contestant(command: Command, cache: str) -> Callable[[], Run]:
        return lambda: track.run(command, cache)

    # The long replays scatter least in processor time, so they run once. The cold one fills the cache for the rest.
    whole = track.eglretrace(recording, call)
    shutil.rmtree(track.folder / "warm", ignore_errors=True)
    seconds = {("recording", cache): track.run(whole).processor_seconds for cache in ("cold", "warm")}
    for command in short.values():
        track.run(command)
    for cache, rounds in (("warm", bench.rounds), ("cold", 1)):
        times = race({who: contestant(command, cache) for who, command in short.items()}, rounds,
                     lambda done: done.processor_seconds)
        seconds.update({(who, cache): time for who, time in times.items()})

    track.run(track.eglretrace(ours, our_call))
    expected = track.pixels(recording, call)
    if track.pixels(ours, our_call) != expected:
        raise BenchmarkError(f"{name}: in eglretrace, the trimmed trace and the recording differ")
    if bench.checksum(str(next(made.rglob("*.png")))) != expected:
        raise BenchmarkError(f"{name}: the golden is not eglretrace's picture of the recording")

    # On one thread, the time of a frame is processor time.
    profile = track.run([PROGRAMS / "retrace", "profile", recording, "--finish", "--json", "--env", "LP_NUM_THREADS=0"])
    frame_seconds = json.loads(profile.output)["backends"][0]["frames_ms"][frame] / 1000
    sizes = {who: trace.stat().st_size / 1e6
             for who, trace in (("recording", recording), ("gltrim", theirs), ("retrace", ours))}
    game = Game(name, seconds, frame_seconds, sizes, track.pixels(theirs, their_call) == expected)
    shutil.rmtree(track.folder)
    return game


def time_table(played: list[Game], cache: str) -> str:
    def times(game: Game) -> list[float]:
        return [*(game.seconds[who, cache] for who in ("recording", "gltrim", "retrace")), game.floor(cache),
                game.seconds["start", cache], game.shader_seconds(cache), game.frame_seconds]

    rows = [[game.name, *map(milliseconds, times(game)),
             factor(game.gain("recording", cache)), factor(game.gain("gltrim", cache))] for game in played]
    return table([f"{cache.title()} shader cache", "Recording", "gltrim's", "`retrace run`", "Floor", "= start",
                  "+ shaders", "+ frame", "Recording / ours", "gltrim's / ours"], rows)


def speed_target(played: list[Game], peer: str, cache: str, reach: float, aim: float) -> Target:
    gain = geometric_mean(game.gain(peer, cache) for game in played)
    ceiling = geometric_mean(game.ceiling(peer, cache) for game in played)
    return Target(f"`retrace run` on what `add` made, {cache} shader cache",
                  "eglretrace on " + ("the recording" if peer == "recording" else "gltrim's output"),
                  f"{factor(gain)} (floor: {factor(ceiling)})", f"at least {reach:g}x, aim {aim:g}x", gain >= reach)


def games(bench: Workbench) -> Section:
    if not bench.chosen(list(GAMES)):
        raise BenchmarkError(f"--trace {bench.pattern} matches none of: {', '.join(GAMES)}")
    played = [measure_game(bench, name, GAMES[name]) for name in bench.chosen(list(GAMES))]
    targets = [speed_target(played, *goal) for goal in (("recording", "warm", 10, 25), ("recording", "cold", 3, 5),
                                                        ("gltrim", "warm", 1, 2), ("gltrim", "cold", 1, 2))]
    if shares := [game.megabytes["retrace"] / game.megabytes["gltrim"] for game in played if game.gltrim_is_right]:
        targets.append(Target("the size of its trace", "gltrim's, where that is right", f"{geometric_mean(shares):.0%}",
                              "smaller, aim half", max(shares) < 1))
    targets.append(Target("its pixels, also in eglretrace", "the recording's", f"{len(played)} of {len(played)} equal",
                          "all", True))  # A picture that differs has ended the part.
    sizes = table(["Size as Snappy", "Recording", "gltrim's", "Its picture", "retrace's"],
                  [[game.name, *(f"{game.megabytes[who]:.2f} MB" for who in ("recording", "gltrim")),
                    "right" if game.gltrim_is_right else "wrong", f"{game.megabytes['retrace']:.2f} MB"]
                   for game in played])
    return Section("A suite as `retrace add` makes it",
                   "\n\n".join([*(time_table(played, cache) for cache in CACHES), sizes]), targets)
