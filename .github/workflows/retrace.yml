# Plans the manifest's CI rows as shards, runs each shard as a job, and merges them into one report.
# Beside that, it runs retrace's own tests. See docs/ci.md.
name: retrace

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: retrace-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  MANIFEST: fixtures/cases.yaml
  SHARDS: 4  # The most for one backend in one lane.

defaults:
  run:
    shell: bash

jobs:
  # A project that copies this file for its own cases leaves this job out.
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        system: ["debian:12", "debian:13"]
    container:
      image: ${{ matrix.system }}
      options: --init --shm-size 1g  # The tests wait for orphans to be reaped, and Chromium needs shared memory.
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Build and run every test
        run: scripts/test

  plan:
    runs-on: ubuntu-latest
    container: debian:12  # Goldens hold the edge rules of one Mesa, so the system is pinned.
    timeout-minutes: 45
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - name: Install packages
        run: scripts/setup && apt-get install -y -qq jq
      - name: Build
        run: |
          scripts/build
          tar -cf programs.tar build/bin  # An artifact alone would lose the permissions.
      - uses: actions/upload-artifact@v4
        with:
          name: retrace-programs
          path: programs.tar
          retention-days: 7
      - name: Plan the shards
        id: plan
        run: |
          shards() {
            build/bin/retrace cases "$MANIFEST" --ci --shards "$SHARDS" --format "github-$1-shard-matrix" |
              jq --arg lane "$2" '.include[] | .lane = (.transport // $lane) | .id = "\(.backend).\(.lane).\(.shard)"'
          }
          { shards test monolith; shards verify verify; shards split inproc; } >shards.json
          matrix=$(jq --compact-output --slurp '{include: .}' shards.json)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  shard:
    name: ${{ matrix.id }}
    needs: plan
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v4
      - name: Install packages
        run: scripts/setup
      - uses: actions/download-artifact@v4
        with:
          name: retrace-programs
      # retrace and Mesa both find their cached files by content, so starting from an older cache is always safe.
      - name: Restore fixtures and fast-forward plans
        id: fixtures
        uses: actions/cache/restore@v4
        with:
          path: .cache/retrace
          key: retrace-fixtures-${{ matrix.id }}-${{ hashFiles(env.MANIFEST, 'fixtures/**') }}
          restore-keys: retrace-fixtures-${{ matrix.id }}-
      - name: Restore the driver's shaders
        id: shaders
        uses: actions/cache/restore@v4
        with:
          path: .cache/shaders
          key: retrace-shaders-${{ matrix.id }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: retrace-shaders-${{ matrix.id }}-
      - name: Run the shard
        env:
          ROW: ${{ toJSON(matrix) }}
          LANE: ${{ matrix.lane }}
          ID: ${{ matrix.id }}
        run: |
          tar -xf programs.tar
          export RETRACE_CACHE_DIR=$PWD/.cache/retrace MESA_SHADER_CACHE_DIR=$PWD/.cache/shaders
          mkdir -p "$RETRACE_CACHE_DIR" "$MESA_SHADER_CACHE_DIR"
          build/bin/retrace run "$MANIFEST" --matrix-row "$ROW" --lane "$LANE" -j 2 --output "retrace-results/$ID"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: retrace-shard-${{ matrix.id }}
          path: retrace-results
          overwrite: true
      - name: Save fixtures and fast-forward plans
        uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.fixtures.outputs.cache-hit != 'true' }}
        with:
          path: .cache/retrace
          key: ${{ steps.fixtures.outputs.cache-primary-key }}
      - name: Save the driver's shaders
        uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .cache/shaders
          key: ${{ steps.shaders.outputs.cache-primary-key }}

  # The one check to require: it fails if a row failed, has no result or has two.
  report:
    needs: [plan, shard]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Install packages
        run: scripts/setup
      - uses: actions/download-artifact@v4
        with:
          name: retrace-programs
      - uses: actions/download-artifact@v4
        with:
          pattern: retrace-shard-*
          merge-multiple: true
          path: retrace-results
      - name: Merge the shards
        run: |
          tar -xf programs.tar
          mkdir -p retrace-results
          build/bin/retrace report retrace-results --manifest "$MANIFEST" --label in-ci --relative-to . \
            --title "$GITHUB_REF_NAME ${GITHUB_SHA::8}" -o report/report.html --junit report/junit.xml \
            --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: retrace-report
          path: report
          overwrite: true
