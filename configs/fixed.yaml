# yaml-language-server: $schema=../schemas/suite.schema.json
# One problem each: a median, and a check that the answer hasn't changed.
benchmarks:
  - name: fib-24
    target: fib.py:recursive
    args: {n: 24}
    fixed: true
    where: {expectedHash: "0x89a7364d7d1ae3e3"}

  - name: count-to-100000
    command: seq 100000
    fixed: true
    where: {repeats: 3}
