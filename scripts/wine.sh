#!/usr/bin/env bash
# Run Windows' own Python on this checkout, under Wine. Arguments go to python.exe.
# Needs wine and micromamba. The first run sets everything up in .wine.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=$root/.wine
# Wine's own C library lacks calls that numpy makes, so conda's is preferred.
export WINEDEBUG=-all WINEPREFIX=$home/prefix WINEDLLOVERRIDES="winedbg.exe=d;ucrtbase=n,b"

if [ ! -e "$home/ready" ]; then
  micromamba create -q -y -p "$home/python" --platform win-64 -c conda-forge python=3.14
  # These two crash Wine 8, and the standard library does without them.
  rm "$home/python/DLLs/_wmi.pyd"
  echo 'import _winapi; del _winapi.CopyFile2' >"$home/python/Lib/site-packages/sitecustomize.py"
  # A later jsonschema needs rpds-py, which needs a DLL that Wine 8 lacks.
  # So does a later hypothesis.
  python3 -m pip install -q --target "$home/python/Lib/site-packages" \
    --platform win_amd64 --python-version 3.14 --only-binary :all: \
    jsonschema==4.17.3 orjson numpy pyyaml fastjsonschema psutil tqdm colorama cloudpickle jinja2 \
    pytest pytest-xdist 'hypothesis<6.152' markdown-it-py
  wineboot --init >/dev/null 2>&1
  touch "$home/ready"
fi

# conda-forge's Python for Windows is 3.14 here, which has no `lazy import`. So it gets a copy.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git -C "$root" ls-files -co --exclude-standard | tar -C "$root" -cT - | tar -C "$copy" -x
find "$copy/leanbench" -name '*.py' -exec sed -i 's/^lazy //' {} +
[ "$PWD" != "$root" ] || cd "$copy"

export WINEPATH="Z:$home/python;Z:$home/python/Library/bin" PYTHONPATH="Z:$copy"
# Python under Wine can't start unless its standard streams are pipes.
true | wine "$home/python/python.exe" "$@" 2>&1 | cat
