# yaml-language-server: $schema=../schemas/suite.schema.json
where: {metric: memory}
benchmarks:
  - name: list
    target: "lambda n: list(range(n))"
    complexity: n

  - name: table
    target: "lambda n: [[0] * n for _ in range(n)]"
    complexity: n^2

  - name: sum
    target: builtins:sum
    prep: "lambda n: list(range(n))"
    complexity: 1
