"""The corpus's small programs, each beside the picture that the application itself drew."""
import pytest
from PIL import Image, ImageChops

from support.fast_forward import assert_same_picture
from support.programs import CORPUS, needs_corpus
from support.system import mesa_version

FOLDER = CORPUS / "fidelity"


@needs_corpus
@pytest.mark.parametrize("name", sorted(trace.stem for trace in FOLDER.glob("*.trace")))
def test_the_last_frame_is_what_the_application_drew(name):
    if name == "srgb-clear" and mesa_version() >= (25, 0):
        pytest.skip("this Mesa has no sRGB pbuffers")
    _, picture = assert_same_picture(FOLDER / f"{name}.trace", may_have_errors=name == "sixteen-samples")
    with Image.open(FOLDER / f"{name}.png") as drawn:
        assert picture.size == drawn.size
        most = max(high for _, high in ImageChops.difference(picture, drawn.convert("RGB")).getextrema())
    assert most <= (0 if mesa_version() < (23, 0) else 1)  # The pictures are those of Mesa 22.3.


@needs_corpus
@pytest.mark.parametrize("name, function", [("accumulation-buffer", "glAccum"), ("glx-font", "glXUseXFont"),
                                            ("wgl-font", "wglUseFontBitmapsA"), ("array-element", "glArrayElement"),
                                            ("unflushed-map", "glDrawArrays")])
def test_what_cannot_be_drawn_spoils_the_picture(name, function):
    account, _ = assert_same_picture(FOLDER / "incomplete" / f"{name}.trace", may_have_errors=True)
    assert [(each["function"], each["spoils_picture"]) for each in account["messages"]] == [(function, True)]
