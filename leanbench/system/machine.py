"""The machine: what it is, how much memory we may use, and which cores are free."""

import os
import platform
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

lazy import psutil

from leanbench.system import LINUX, files
lazy from leanbench.system import callgrind

_CPU_FOLDER = "/sys/devices/system/cpu/cpu{}"
_GLANCE_SECONDS = 0.03


def _read(path: str) -> str:
    with suppress(OSError), open(path) as file:
        return file.read()
    return ""


def identity() -> tuple[str, str, str, str]:
    """Host name, system, architecture and CPU model."""
    if sys.platform == "win32":  # platform.uname would take tens of milliseconds
        names = "COMPUTERNAME", "PROCESSOR_ARCHITECTURE", "PROCESSOR_IDENTIFIER"
        host, arch, model = (os.getenv(name, "") for name in names)
        return host, "windows", arch, model
    found = re.search(r"model name\s*: (.*)", _read("/proc/cpuinfo"))
    model = found[1] if found else ""
    if sys.platform == "darwin":
        model = subprocess.getoutput("/usr/sbin/sysctl -n machdep.cpu.brand_string")
    return platform.node(), platform.system().lower(), platform.machine(), model


def why_no_valgrind(needs_vgdb: bool = False) -> str:
    if not LINUX:
        return "valgrind runs only on Linux"
    if not shutil.which("valgrind"):
        return "valgrind is not installed (try: sudo apt-get install valgrind)"
    return callgrind.NO_VGDB if needs_vgdb and not shutil.which("vgdb") else ""


def available_bytes(root: str = "") -> int:
    """To the machine, or to the container, Slurm job or service if that is less."""
    if found := LINUX and re.search(r"MemAvailable:\s*(\d+)", _read(f"{root}/proc/meminfo")):
        return min([int(found[1]) * 1024, *_cgroup_limits(root)])
    return int(psutil.virtual_memory().available)


def _cgroup_limits(root: str) -> Iterator[int]:
    """A limit on any group above ours binds us too. In a container, the root is one of them."""
    for line in _read(f"{root}/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            names = ["memory.limit_in_bytes"] if controllers else ["memory.max", "memory.high"]
            place = f"{root}/sys/fs/cgroup" + "/memory" * bool(controllers)
            for folder in path.split("/"):
                place += f"/{folder}"
                texts = (_read(f"{place}/{name}").strip() for name in names)
                yield from (int(text) for text in texts if text.isdigit())


def physical_cores() -> dict[int, int]:
    """For each core that we may use: its first logical CPU, and the one that we would run on."""
    cores: dict[int, int] = {}
    if sys.platform == "linux" and LINUX:
        for cpu in sorted(os.sched_getaffinity(0)):
            siblings = _read(_CPU_FOLDER.format(cpu) + "/topology/thread_siblings_list")
            cores.setdefault(min(map(int, re.findall(r"\d+", siblings)), default=cpu), cpu)
        return cores
    logical, process = psutil.cpu_count() or 1, psutil.Process()
    threads = max(1, logical // (psutil.cpu_count(logical=False) or logical))
    for cpu in process.cpu_affinity() if hasattr(process, "cpu_affinity") else range(logical):
        cores.setdefault(cpu - cpu % threads, cpu)
    return cores


@contextmanager
def free_core() -> Iterator[int | None]:
    """Hold a core that no other benchmark holds, if there is one.

    Containers don't see each other's locks, so the idlest is taken, and among equals any one.
    """
    cores, load = physical_cores(), psutil.cpu_percent(_GLANCE_SECONDS, percpu=True)
    busy = {cpu: percent > 50 for cpu, percent in enumerate(load)}
    for first in sorted(cores, key=lambda first: (busy.get(cores[first], True), random.random())):
        with ExitStack() as held:
            held.callback(os.close, fd := _open_lock(first))
            if files.lock_whole(fd):
                yield cores[first]
                return
    yield None


def _open_lock(core: int) -> int:
    """On Linux the core's own folder, which every user sees and none has to create."""
    if LINUX and os.path.isdir(_CPU_FOLDER.format(core)):
        return os.open(_CPU_FOLDER.format(core), os.O_RDONLY)
    path = os.path.join(tempfile.gettempdir(), f"leanbench-core-{core}")
    return os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
