import os
import sys

import pytest

from leanbench.system import LINUX

# A test that needs what a system lacks is left out there, so that a skip always means a gap.
HAS = {"linux": LINUX, "posix": sys.platform != "win32", "windows": sys.platform == "win32"}
HAS["py315"] = sys.version_info >= (3, 15)

if not HAS["posix"]:
    os.environ["PYTHONIOENCODING"] = "utf-8"
    collect_ignore = ["test_terminal.py"]  # it imports POSIX modules


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def pytest_collection_modifyitems(config, items):
    lacking = [name for name, has in HAS.items() if not has]
    left_out = [item for item in items if any(map(item.get_closest_marker, lacking))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
