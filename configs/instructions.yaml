# yaml-language-server: $schema=../schemas/suite.schema.json
# Exact counts tell n from n log n, which timing can't. Needs valgrind.
where: {metric: instructions, slopeTolerance: 0.04}
benchmarks:
  - target: builtins:sorted
    prep: sorting.py:random_list
    complexity: n log n

  - target: builtins:sum
    prep: sorting.py:random_list
    complexity: n
