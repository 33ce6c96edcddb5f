name: tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y valgrind
      - run: python -m pip install ".[dev]"
      - run: python -m pytest
      - run: leanbench suite configs/sorting.yaml
