"""Writes a manifest of each dialect and syntax into a folder, for the fuzzer to start from."""
import json
import sys
from pathlib import Path

import yaml

VERSION_1 = """\
version: 1
golden_root: ../goldens
software_drivers: true
x-common: &common {width: 8, height: 8}
backends:
  soft: {extends: DirectGLES, library: [a.so, b.so], env: {A: "{manifest}"}, proof: {renderer_has: soft}}
lanes:
  served: {extends: verify, helper: {command: [server, -v], socket: s}}
defaults:
  <<: *common
  known_messages: {DirectVulkan: [{match: x, reason: why}]}
cases:
  - name: a  # a comment
    trace_file: 'a.trace'
    golden: "a.png"
    ci_backends: [DirectVulkan, soft]
    lanes: [served]
    labels: [slow]
    ignore: [[1, 2, 3, 4]]
    local_check: {tolerance: 3}
    expected_failure: {soft.served: why}
    derived_from: |
      two
      lines
    backend_overrides:
      DirectVulkan: {golden: b.png, ssim_threshold: 0.9}
"""
MOBILEGL = {"defaults": {"trace_file": "t", "width": 1, "height": 1},
            "cases": [{"name": "a", "trace_archive": "a.tgz", "golden": "a.png", "target_call": 1, "verify": True}]}
SEEDS = {
    "version-1.yaml": VERSION_1.encode(),
    "version-1.json": json.dumps(yaml.safe_load(VERSION_1), indent=1).encode(),
    "mobilegl.json": json.dumps(MOBILEGL).encode(),
    "mobilegl.yaml": yaml.safe_dump(MOBILEGL).encode("utf-16"),
    "piglit-list.yml": b"traces:\n- path: a/b.trace\n  expectations:\n  - device: device\n    checksum: " + b"0" * 32,
    "piglit-map.yml": b"traces-db: {download-url: 'file:///'}\ntraces:\n  a.gfxr:\n    device:\n      label: [slow]\n"
                      b"      checksum: " + b"0" * 32,
}

if __name__ == "__main__":
    for name, content in SEEDS.items():
        Path(sys.argv[1], name).write_bytes(content)
