"""`retrace compare` through the faulty layer."""
import json
from pathlib import Path

from support.fault_layer import FAULT_LAYER
from support.programs import retrace

OUTPUT = Path("retrace-comparison")


def compare(subject, base, new, *options, **how):
    """Each side is a list of faults."""
    return retrace("compare", subject, "--base-library", FAULT_LAYER, "--new-library", FAULT_LAYER,
                   "--base-env", f"RETRACE_FAULT={base}", "--new-env", f"RETRACE_FAULT={new}", *options, **how)


def gpu(microseconds):
    """The faults for a GPU that takes just this long for each frame, so that no test depends on a clock."""
    return f"renderer:A GPU,timer:{microseconds}"


def results():
    """By row folder, as in {"menu/DirectGLES": ...}."""
    return {str(file.parent.relative_to(OUTPUT)): json.loads(file.read_text())
            for file in sorted(OUTPUT.glob("*/*/result.json"))}


def only_result():
    result, = results().values()
    return result
