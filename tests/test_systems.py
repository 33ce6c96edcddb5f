"""What differs between systems, each tried on the one at hand or on a stand-in."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import venv
from pathlib import Path

import pytest
from invoking import invoke
from running import (
    bench,
    find_leftover_processes,
    rows_of,
    statuses,
    suite_of,
    wait_until,
    write_targets,
)
from support import leanbench, results_of, write

from leanbench.system import console, machine


def test_a_python_without_memfd_measures():
    suite_of(bench("math:sqrt"))
    boot = "import os, sys; vars(os).pop('memfd_create', 0); from leanbench.cli import main; main()"
    subprocess.run([sys.executable, "-c", boot, "suite", "suite.yaml"], capture_output=True)
    assert statuses() == ["ok"] * 3


@pytest.mark.posix
def test_another_implementation_of_python_is_refused_by_name():
    write("pypy", "#!/bin/sh\necho pypy 3.10.14").chmod(0o755)
    suite_of(bench("math:sqrt", python="./pypy"))
    done = leanbench("suite", "suite.yaml")
    assert done.returncode == 2 and "is pypy, and functions are measured only in" in done.stderr


def test_off_linux_valgrind_is_refused_by_name():
    suite_of(bench("math:sqrt"), metric="instructions")
    done = leanbench("suite", "suite.yaml", env=os.environ | {"LEANBENCH_SYSTEM": "posix"})
    assert done.returncode == 2 and "valgrind runs only on Linux" in done.stderr


@pytest.mark.linux
@pytest.mark.parametrize(
    ("group", "limit"),
    [
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max"),
        ("0::/", "memory.max"),
        ("4:cpu,memory:/slurm/job_7/step_0", "memory/slurm/job_7/memory.limit_in_bytes"),
    ],
)
def test_a_limit_on_any_cgroup_above_us_bounds_the_memory(group, limit, tmp_path):
    write("proc/meminfo", "MemAvailable: 9000000 kB")
    write("proc/self/cgroup", f"1:name=systemd:/other\n{group}")
    write("sys/fs/cgroup/slurm/memory.max", "max")
    write(f"sys/fs/cgroup/{limit}", "123456789\n")
    assert machine.available_bytes(tmp_path) == 123456789


@pytest.mark.linux
def test_children_are_found_on_a_kernel_that_does_not_list_them(monkeypatch):
    from leanbench.system import posix

    monkeypatch.setattr(posix, "_LISTS_CHILDREN", False)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert child.pid in posix.children(os.getpid())


@pytest.mark.linux
def test_memory_is_measured_where_the_c_library_cannot_trim(monkeypatch):
    from leanbench.child.metrics import memory
    from leanbench.system import libc

    monkeypatch.setattr(libc, "library", object())
    assert len(b"x" * 200_000_000)  # as a prep that leaves a high peak
    assert memory.measure_peak_bytes(lambda: None) < 100_000


@pytest.mark.posix
def test_pages_that_forks_share_count_once_against_the_cap():
    write_targets("""
        import multiprocessing
        TABLE = b"x" * 100_000_000

        def pooled(n):
            with multiprocessing.get_context("fork").Pool(6) as pool:
                pool.map(time.sleep, [0.1] * 6)
    """)
    suite_of(bench("pooled", ladder=[2]), maxMemoryMb=400)
    leanbench("suite", "suite.yaml")
    assert statuses() == ["ok"]


@pytest.mark.linux
def test_a_core_that_another_container_keeps_busy_is_taken_last(monkeypatch):
    monkeypatch.setattr(machine, "physical_cores", lambda: {100: 0, 101: 1})
    monkeypatch.setattr("tempfile.gettempdir", os.getcwd)
    for load, idle in (([100, 3], 1), ([0, 90], 0)):
        monkeypatch.setattr("psutil.cpu_percent", lambda *_, load=load, **__: load)
        with machine.free_core() as first, machine.free_core() as then, machine.free_core() as last:
            assert (first, then, last) == (idle, 1 - idle, None)


def test_without_fork_rows_share_an_interpreter_only_while_they_leave_nothing():
    write_targets("""
        import functools
        mark("imports")

        @functools.lru_cache(None)
        def cached(n):
            return n * n
    """)
    env = os.environ | {"LEANBENCH_SYSTEM": "posix"}
    for target, interpreters in (("fine", 1), ("cached", 4)):  # one is the calibration's
        suite_of(bench(target))
        leanbench("suite", "suite.yaml", env=env)
        assert len(Path("imports").read_text().splitlines()) == interpreters
        os.remove("imports")


def test_a_command_is_set_up_timed_and_hashed_and_its_failure_shown():
    python = [sys.executable, "-c"]
    setup = [*python, "import sys; open(sys.argv[1], 'w').write('{n}')", "{dir}/n"]
    read = "import sys; print(n := open(sys.argv[1]).read()); assert n != '64', 'too large'"
    suite_of(
        {"command": [*python, read, "{dir}/n"], "setup": setup, "ladder": [16, 32, 64]},
        previews=True,
    )
    leanbench("suite", "suite.yaml")
    assert [row["preview"].strip() for row in rows_of()] == ["16", "32", ""]
    assert rows_of()[2]["error"].endswith("Error: too large") and not find_leftover_processes()


def test_a_command_that_hangs_is_stopped_with_what_it_started():
    hang = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'while 1: pass'])"
    suite_of(
        {"command": [sys.executable, "-c", hang], "fixed": True}, maxSecondsPerCall=1, repeats=1
    )
    leanbench("suite", "suite.yaml")
    assert statuses() == ["killed_at_cap"]
    wait_until(lambda: not find_leftover_processes())


def test_cpu_time_is_measured_even_on_a_coarse_clock():
    flags = ["--metric=cpu", "--ladder=1000", "--max-seconds-per-call=60"]
    done = leanbench("run", "lambda n: sum(range(n))", *flags)
    (row,) = rows_of()
    assert done.returncode == 0 and row["value"] > 1000 and not row["below_signal_floor"]


def test_ctrl_c_ends_a_run_with_its_report():
    write_targets()
    suite_of(bench("held"))
    hold = write("hold", "")

    def interrupt():
        wait_until(Path("hold.reached").exists)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt).start()
    done = invoke("suite", "suite.yaml")
    hold.unlink()
    assert (
        done.status == 130
        and "not complete: interrupted" in done.out
        and not find_leftover_processes()
    )


def test_rows_end_in_a_bare_newline_and_a_suite_may_have_crlf():
    Path("suite.yaml").write_bytes(b"benchmarks:\r\n- target: math:sqrt\r\n  ladder: [2, 4]\r\n")
    leanbench("suite", "suite.yaml")
    assert statuses() == ["ok"] * 2 and b"\r" not in Path("results.jsonl").read_bytes()


def test_a_target_can_be_named_by_its_absolute_path(tmp_path):
    write("my code/a.py", "def f(n): return bytes(n)")
    target = f"{tmp_path / 'my code' / 'a.py'}:f"
    flags = ["--complexity=n", "--metric=memory", "--ladder=10000,40000,160000", "--format=json"]
    (result,) = results_of(leanbench("run", target, *flags))
    assert (result["reason"], result["source"]) == ("", "my code/a.py:f")


@pytest.mark.windows
def test_backslashes_are_paths_and_a_rerun_is_inert_in_powershell():
    assert console.split(r'C:\bin\a.exe "C:\my data\{n}.txt"') == [
        r"C:\bin\a.exe",
        r"C:\my data\{n}.txt",
    ]
    assert console.join(["run", r"C:\a.py:f", "it's $(x)"]) == r"run C:\a.py:f 'it''s $(x)'"


@pytest.mark.parametrize("system", ["windows", "portable"])
def test_a_file_from_another_system_replays(system):
    path = Path(__file__).parent / "systems" / f"{system}.jsonl"
    (result,) = invoke("verdict", path, "--format=json").results
    assert (result["reason"], result["complete"]) == ("slower", True)
    assert result["growing_line"]["source"] == "return [x for x in xs if x in xs]"


@pytest.mark.windows
def test_processes_that_a_target_starts_are_seen_behind_a_venv_launcher():
    venv.create("venv")
    write_targets("""
        def start_process():
            process = subprocess.Popen([sys._base_executable, "-c", "input()"], stdin=-1)
            seen = sys.modules["_leanbench.system.inside"].has_had_helpers()
            process.communicate(b"\\n")
            return seen
    """)
    python = os.path.abspath("venv/Scripts/python.exe")
    target = "targets.py:start_process"
    suite_of({"target": target, "python": python, "fixed": True}, repeats=1, previews=True)
    leanbench("suite", "suite.yaml")
    assert [(row["error"], row["preview"]) for row in rows_of()] == [("", "True")]


@pytest.mark.parametrize(
    ("env", "expected"), [({}, ["'-1'", "None"]), ({"MIMALLOC_PURGE_DELAY": "5"}, ["'5'", "5"])]
)
def test_mimalloc_keeps_freed_memory_in_functions_unless_the_user_set_it(
    env, expected, monkeypatch
):
    monkeypatch.delenv("MIMALLOC_PURGE_DELAY", raising=False)
    value = "os.getenv('MIMALLOC_PURGE_DELAY')"
    function = {"target": f"lambda: {value}"}
    command = {"command": [sys.executable, "-c", f"import os; print({value})"]}
    benchmarks = (one | {"fixed": True, "env": env} for one in (function, command))
    suite_of(*benchmarks, repeats=1, previews=True)
    leanbench("suite", "suite.yaml")
    assert [row["preview"].strip() for row in rows_of()] == expected


@pytest.fixture
def path_without_vgdb(tmp_path):
    if not (valgrind := shutil.which("valgrind")):
        pytest.skip("needs valgrind")
    write("bin/valgrind", f'#!/bin/sh\nexec {valgrind} "$@"').chmod(0o755)
    return {"PATH": str(tmp_path / "bin")}


@pytest.mark.linux
def test_missing_vgdb_is_reported_for_functions_and_not_needed_for_commands(path_without_vgdb):
    os.symlink(shutil.which("true"), "bin/true")
    command = {"command": "true", "fixed": True}
    suite_of(bench("math:sqrt"), command, metric="instructions", repeats=1)
    env = os.environ | path_without_vgdb
    done = leanbench("suite", "suite.yaml", env=env)
    assert done.returncode == 2 and "vgdb is not on PATH" in done.stderr
    leanbench("suite", "suite.yaml", "--only=true", env=env)
    assert statuses() == ["ok"]


@pytest.mark.linux
def test_vgdb_missing_only_in_the_child_is_named_in_the_row(path_without_vgdb):
    suite_of(bench("math:sqrt", ladder=[16], env=path_without_vgdb), metric="instructions")
    leanbench("suite", "suite.yaml")
    assert "vgdb is not on PATH" in rows_of()[0]["error"].splitlines()[0]


@pytest.mark.linux
@pytest.mark.parametrize("program", [{"target": "lambda: 1"}, {"command": "true"}])
def test_debuginfod_urls_does_not_reach_valgrind(program, tmp_path):
    write("bin/valgrind", f'#!/bin/sh\necho "${{DEBUGINFOD_URLS-unset}}" > {tmp_path}/seen')
    write("bin/vgdb", "")
    for tool in Path("bin").iterdir():
        tool.chmod(0o755)
    suite_of(program | {"fixed": True}, metric="instructions", repeats=1)
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "DEBUGINFOD_URLS": "file:///none"}
    leanbench("suite", "suite.yaml", env=os.environ | env)
    assert Path("seen").read_text() == "unset\n"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("detach", "ending"),
    [
        ("start_new_session=True", "pass"),
        ("start_new_session=True", "time.sleep(600)"),
        ("process_group=0", "os._exit(1)"),
    ],
)
def test_without_proc_a_process_with_a_hidden_environment_is_killed(detach, ending):
    write_targets(f"""
        def start_process():
            mark("pids", subprocess.Popen(["/bin/sleep", "120"], env={{}}, {detach}).pid)
            {ending}
    """)
    benchmark = {"target": "targets.py:start_process", "fixed": True}
    suite_of(benchmark, repeats=1, maxSecondsPerCall=1 if "sleep" in ending else 60)
    leanbench("suite", "suite.yaml", env=os.environ | {"LEANBENCH_SYSTEM": "posix"})
    assert Path("pids").read_text()
    wait_until(lambda: not find_leftover_processes())
