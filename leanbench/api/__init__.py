"""leanbench from Python: an assertion for tests, and measuring and reading for notebooks.

    measuring, exploring ── isolation ── client ════ controller
    in the test's process:  patchable    private     a process of its own

A test may have patched any module. So the controller plans, enforces caps, judges and writes, and
the client, which only forks or calls the target, runs on private copies of the standard library.
"""
