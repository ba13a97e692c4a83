"""Where the differential run finds another picture than eglretrace's, and why retrace's is the right one."""
from fnmatch import fnmatch

REASONS: dict[str, list[str]] = {
}


def known_difference(program: str) -> str:
    """Empty for a program whose pictures must all be equal."""
    return next((reason for reason, names in REASONS.items() if any(fnmatch(program, name) for name in names)), "")
