# yaml-language-server: $schema=../schemas/suite.schema.json
benchmarks:
  - name: linear-fib
    target: fib.py:iterative
    complexity: n
    tags: [fib, linear]

  - name: exponential-fib
    target: fib.py:recursive
    complexity: 1.618^n
    tags: [fib, exponential]
