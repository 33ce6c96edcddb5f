"""The code that runs beside the user's. Each entry imports only from those above it.

    module_origins, clocks, digest   leaf utilities
    protocol/    messages, the shared memory that carries them, and errors as row fields
    loading/     from a name in a suite to a function
    calling/     prep, call, lazy results and teardown
    profiling/   line traces, samples and profiles
    timing/      the calibration of a benchmark, and timed rows
    metrics/     rows of memory, instructions and counts
    tasks/       the request handlers that a `Setup` can name
    server/      the fork server, and the server within a test's process

Standard library only and Python 3.8+, with relative imports only: it is loaded by path into
interpreters where leanbench isn't installed. Within a test's process it has private copies of the
standard modules, so it takes a module that it must share with the target from `sys.modules`.
"""
