"""Output folders written without a replay, for the tests of what reads them."""
import json

# Text that would end or open something in HTML, XML, Markdown, JSON or a terminal.
TRICKY = "</script><img src=x onerror=\"document.title='run'\"> ]]> <!-- & | `b` *c* [d](e) ``` \\"


def write_row(output, case, backend="DirectGLES", lane="monolith", *, folder=None, log=None, pictures=None, **fields):
    """Writes a row's folder and returns it. `pictures` maps "golden", "actual" and "diff" to Pillow images."""
    column = backend if lane == "monolith" else f"{backend}.{lane}"
    row = output / (folder or case) / column
    write_files(row, log, pictures)
    result = {"format_version": 1, "case": case, "backend": backend, "lane": lane, "status": "pass", "message": "",
              "ssim": 1.0, "renderer": "llvmpipe", "seconds": 0.5, "test_name": f"retrace.{case}.{column}", **fields}
    (row / "result.json").write_text(json.dumps(result))
    return row


def write_files(folder, log=None, pictures=None):
    folder.mkdir(parents=True, exist_ok=True)
    if log is not None:
        (folder / "log.txt").write_bytes(log if isinstance(log, bytes) else log.encode())
    for name, picture in (pictures or {}).items():
        picture.save(folder / f"{name}.png")
