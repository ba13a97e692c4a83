"""Writes first inputs for reply_fuzzer into the folder that is named: what the built worker says to some commands."""
import shlex
import struct
import sys
import tempfile
from pathlib import Path

from support.fault_layer import write_stripes
from support.frame_server import FrameServer
from support.programs import BUILD, retrace

with tempfile.TemporaryDirectory() as folder:
    trace = f"{folder}/stripes.trace"
    draws, _ = write_stripes(trace, size=(3, 1))
    script = f'env -i HOME="$0" {BUILD}/bin/retrace-worker | tee "$0/$$.replies"'
    remote = ["--remote", shlex.join(["sh", "-c", script, folder])]
    retrace("replay", trace, "-o", f"{folder}/out.png", "--dump-attachments", f"{draws[0]}:{folder}", *remote)
    retrace("replay", trace, "-o", f"{folder}/out.png", "--call", 9999, *remote, status=1)
    retrace("bisect", trace, "--bad", "DirectVulkan", "-o", folder, *remote, status=None)
    with FrameServer(trace, *remote) as server:
        server.image(1)
    for number, file in enumerate(Path(folder).glob("*.replies")):
        Path(sys.argv[1], f"stream-{number}").write_bytes(b"\0" + file.read_bytes())
        rest = file.read_bytes().partition(b"\n")[2]
        while len(rest) >= 24:
            kind, _, fields, payload = struct.unpack_from("<2I2Q", rest)
            Path(sys.argv[1], f"kind-{kind}").write_bytes(bytes([kind]) + rest[24:24 + fields])
            rest = rest[24 + fields + payload:]
