version: 1
fixture_root: traces
golden_root: goldens

cases:
  - name: square  # One frame of a red square on black, which every driver draws alike.
    trace_file: square.trace
    golden: square.png
