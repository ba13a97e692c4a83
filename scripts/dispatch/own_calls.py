"""Lists the GL and EGL functions that our own sources call: own_calls.py OUTPUT SOURCE...

The worker points libepoxy's pointer for each at the library under test, so that none reaches the system's driver.
Looking up all 3,000 would slow every start.
"""
import re
import sys
from pathlib import Path


def main(output: Path, sources: list[Path]) -> None:
    names: set[str] = set()
    for source in sources:
        code = re.sub(r'//.*|"(?:[^"\\\n]|\\.)*"', "", source.read_text(encoding="utf-8"))
        names.update(re.findall(r"\be?gl[A-Z]\w+", code))
    text = "".join(f"#ifdef {name}\nRETRACE_OWN_CALL({name})\n#endif\n" for name in sorted(names))
    if not output.exists() or output.read_text(encoding="utf-8") != text:
        output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])
