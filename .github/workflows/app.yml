name: Standalone app

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux app runs only where the C library is at least as new as the builder's.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build
        run: python packaging/build.py
      - name: Put the source and its libraries out of the app's reach
        shell: bash
        run: rm -rf .venv build spidergui
      - name: Prove
        run: python packaging/prove.py --no-display
      - uses: actions/upload-artifact@v4
        with:
          name: SpiderGUI-${{ runner.os }}-${{ runner.arch }}
          path: dist/SpiderGUI-*
          compression-level: 0
          if-no-files-found: error
