"""Replays a RenderDoc capture and saves its picture at some events. retrace holds this text, and runs it as

    renderdoc_pictures.py CAPTURE FOLDER [EVENT...]

Without an event it takes the last action. FOLDER gets the pictures and answer.json, which holds either "error" or
"api", "driver" and "pictures".
"""
import importlib
import json
import re
import struct
import sys
from pathlib import Path
from typing import Any, Callable, Iterator


class Fault(Exception):
    """Why there is no picture, for the user to read."""


def flattened(actions: Any) -> Iterator[Any]:
    for action in actions:
        yield action
        yield from flattened(action.children)


def driver_in_log(log: str) -> dict[str, str]:
    """RenderDoc tells who answered in its log alone."""
    if found := re.search(r"Running GL replay on: (.*?) / (.*) / (.*)", log):
        return {"vendor": found[1], "renderer": found[2], "version": found[3]}
    if used := re.search(r"Creating replay device from physical device (\d+)", log):
        if found := re.search(rf"Replay has physical device {used[1]} available:\n.* - +- (.*) \(ver (.*?)\)", log):
            return {"renderer": found[1], "version": found[2]}
    return {}


def as_byte(value: float) -> int:
    return 255 if value >= 1 else round(value * 255) if value > 0 else 0


def unorm(value: int, bits: int) -> float:
    return value / ((1 << bits) - 1)


def small_float(value: int, bits: int) -> float:
    """Of 16 bits, or of 11 or 10, which are a half float without its sign and its lowest bits."""
    return float(struct.unpack("<e", struct.pack("<H", value if bits == 16 else value << (15 - bits)))[0])


def channel_of(words: Any, shift: int, bits: int, decode: Callable[[int, int], float]) -> bytes:
    table = bytes(as_byte(decode(value, bits)) for value in range(1 << bits))
    mask = len(table) - 1
    return bytes(table[word >> shift & mask] for word in words)


def channels_of(rd: Any, layout: Any, data: bytes) -> list[bytes]:
    """Each channel of a texture's data as 8 bits, in the order in which they are stored."""
    kinds = rd.ResourceFormatType
    packed = {kinds.R10G10B10A2: (10, 10, 10, 2), kinds.R11G11B10: (11, 11, 10), kinds.R5G6B5: (5, 6, 5)}
    is_float = layout.compType == rd.CompType.Float
    is_depth = layout.compType == rd.CompType.Depth
    decode = small_float if is_float else unorm
    if is_float or is_depth or layout.compType in (rd.CompType.UNorm, rd.CompType.UNormSRGB):
        if widths := packed.get(layout.type):
            words = memoryview(data).cast("I" if sum(widths) == 32 else "H")
            return [channel_of(words, sum(widths[:index]), bits, decode) for index, bits in enumerate(widths)]
        if not layout.Special():
            if layout.compByteWidth == 2:
                data = channel_of(memoryview(data).cast("H"), 0, 16, decode)
            elif layout.compByteWidth == 4:
                data = bytes(map(as_byte, memoryview(data).cast("f")))
            return [data] * 3 if is_depth else [data[index::layout.compCount] for index in range(layout.compCount)]
    raise Fault(f"no picture can be made of a target in {layout.Name()} on this driver; choose another event")


class Replay:
    def __init__(self, renderdoc: Any, path: str, log: Path) -> None:
        self.rd = renderdoc
        self.capture = renderdoc.OpenCaptureFile()
        self.check(self.capture.OpenFile(path, "", None), "open")
        result, self.controller = self.capture.OpenCapture(renderdoc.ReplayOptions(), None)
        self.check(result, "replay")
        self.api: str = self.capture.DriverName()
        self.driver = driver_in_log(log.read_text(errors="replace"))
        self.actions = sorted(flattened(self.controller.GetRootActions()), key=lambda action: int(action.eventId))
        self.textures = {texture.resourceId: texture for texture in self.controller.GetTextures()}
        if not self.actions:
            raise Fault("the capture holds no action")
        self.last_event: int = self.actions[-1].eventId

    def check(self, result: Any, verb: str) -> None:
        if not result.OK():
            raise Fault(f"RenderDoc {self.rd.GetVersionString()} cannot {verb} it: {result.Message()}")

    def target_at(self, event: int) -> Any:
        """The texture that was last drawn to, copied to or presented."""
        if not 1 <= event <= self.last_event:
            raise Fault(f"there is no event {event}: the capture's events run from 1 to {self.last_event}")
        for action in reversed(self.actions):
            if action.eventId <= event:
                for resource in (*action.outputs, action.copyDestination, action.depthOut):
                    if resource in self.textures:
                        return self.textures[resource]
        raise Fault(f"nothing has been drawn by event {event}")

    def is_plain_rgba(self, texture: Any) -> bool:
        layout = texture.format
        return bool(texture.msSamp <= 1 and not layout.Special() and (layout.compCount, layout.compByteWidth) == (4, 1)
                    and layout.compType in (self.rd.CompType.UNorm, self.rd.CompType.UNormSRGB))

    def read_rgba(self, texture: Any) -> bytes:
        """Samples are averaged. Of a volume it gives the first slice."""
        count = texture.width * texture.height
        samples = []
        for sample in range(max(texture.msSamp, 1)):
            data = self.controller.GetTextureData(texture.resourceId, self.rd.Subresource(0, 0, sample))
            channels = channels_of(self.rd, texture.format, bytes(data))
            if texture.format.BGRAOrder():
                channels[0], channels[2] = channels[2], channels[0]
            pixels = bytearray(b"\0\0\0\xff" * count)
            for index, channel in enumerate(channels):
                pixels[index::4] = channel[:count]
            samples.append(pixels)
        if len(samples) == 1:
            return bytes(samples[0])
        return bytes((total + len(samples) // 2) // len(samples) for total in map(sum, zip(*samples)))

    def save_picture(self, event: int, folder: Path) -> dict[str, Any]:
        texture = self.target_at(event)
        self.controller.SetFrameEvent(event, True)
        # piglit's checksums are of what SaveTexture() converts, but that crashes in lavapipe.
        if self.api == "Vulkan" and (self.is_plain_rgba(texture) or "llvmpipe" in self.driver.get("renderer", "")):
            file = folder / f"{event}.rgba"
            file.write_bytes(self.read_rgba(texture))
        else:
            file = folder / f"{event}.png"
            request = self.rd.TextureSave()
            request.resourceId = texture.resourceId
            request.mip = 0
            request.slice.sliceIndex = 0
            request.alpha = self.rd.AlphaMapping.Preserve
            request.destType = self.rd.FileType.PNG
            self.check(self.controller.SaveTexture(request, str(file)), "save a picture of")
        self.check(self.controller.GetFatalErrorStatus(), "replay")
        return {"event": event, "file": file.name, "width": texture.width, "height": texture.height}

    def close(self) -> None:
        self.controller.Shutdown()
        self.capture.Shutdown()


def take_pictures(capture: str, folder: Path, events: list[int]) -> dict[str, Any]:
    try:
        renderdoc: Any = importlib.import_module("renderdoc")
    except ImportError as error:
        raise Fault(f"{sys.executable} cannot load RenderDoc ({error}): install the package python3-renderdoc")
    log = folder / "renderdoc.log"
    renderdoc.SetDebugLogFile(str(log))
    renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
    replay = None
    try:
        replay = Replay(renderdoc, capture, log)
        pictures = [replay.save_picture(event, folder) for event in events or [replay.last_event]]
        return {"api": replay.api, "driver": replay.driver, "pictures": pictures}
    finally:
        if log.exists():
            print(*re.findall(r"- ((?:Warning|Error|Fatal) +- .+)", log.read_text(errors="replace")), sep="\n")
        if replay:
            replay.close()
        renderdoc.ShutdownReplay()


def main(capture: str, folder: str, *events: str) -> None:
    try:
        answer = take_pictures(capture, Path(folder), [int(event) for event in events])
    except Fault as fault:
        answer = {"error": str(fault)}
    Path(folder, "answer.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
