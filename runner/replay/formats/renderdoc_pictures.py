"""Replays a RenderDoc capture and saves its picture at some events. retrace holds this text, and runs it as

    renderdoc_pictures.py CAPTURE FOLDER [EVENT...]

Without an event it takes the last action. FOLDER gets the pictures and answer.json, which holds either "error" or
"api", "driver" and "pictures".
"""
import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any, Iterator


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


class Replay:
    def __init__(self, renderdoc: Any, path: str) -> None:
        self.rd = renderdoc
        self.capture = renderdoc.OpenCaptureFile()
        self.check(self.capture.OpenFile(path, "", None), "open")
        result, self.controller = self.capture.OpenCapture(renderdoc.ReplayOptions(), None)
        self.check(result, "replay")
        self.api: str = self.capture.DriverName()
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

    def save_picture(self, event: int, folder: Path) -> dict[str, Any]:
        texture = self.target_at(event)
        self.controller.SetFrameEvent(event, True)
        # SaveTexture() converts any format, but it crashes in some Vulkan drivers, so it is used only where it must be.
        if self.api == "Vulkan" and self.is_plain_rgba(texture):
            file = folder / f"{event}.rgba"
            pixels = bytearray(self.controller.GetTextureData(texture.resourceId, self.rd.Subresource()))
            del pixels[texture.width * texture.height * 4:]  # The further slices of a volume.
            if texture.format.BGRAOrder():
                pixels[0::4], pixels[2::4] = pixels[2::4], pixels[0::4]
            file.write_bytes(pixels)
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
        replay = Replay(renderdoc, capture)
        pictures = [replay.save_picture(event, folder) for event in events or [replay.last_event]]
        return {"api": replay.api, "driver": driver_in_log(log.read_text(errors="replace")), "pictures": pictures}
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
