#!/bin/sh
# Set up .venv with everything that the tests need, and run them. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
python3 -m venv .venv
.venv/bin/pip install --quiet --editable ".[dev]"
exec .venv/bin/pytest "$@"
