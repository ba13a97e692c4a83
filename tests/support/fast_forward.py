"""Holds a fast-forward against the full replay."""
import json

from PIL import Image

from support.programs import retrace


def replay(trace, *options):
    """The account and the picture, by fast-forward unless the options say otherwise."""
    options = options if "--full-replay" in options else ("--explain", *options)
    account = json.loads(retrace("replay", trace, "-o", "picture.png", "--json", *options).stdout)
    with Image.open("picture.png") as picture:
        return account, picture.convert("RGB")


def assert_same_picture(trace, *options, may_have_errors=False):
    """Returns the account of the fast-forward, and the picture."""
    full, expected = replay(trace, "--full-replay", *options)
    fast, picture = replay(trace, *options)
    assert may_have_errors or not full["messages"] + fast["messages"]
    assert picture.size == expected.size and picture.tobytes() == expected.tobytes(), fast["explanation"]
    assert fast["calls_run"] + fast["calls_left_out"] == full["calls_run"]
    return fast, picture
