# yaml-language-server: $schema=../schemas/suite.schema.json
benchmarks:
  # Three ladders: n with m held at 50, m with n held, and both together.
  - name: edit-distance
    target: sizes.py:edit_distance
    prep: sizes.py:two_words
    args: {n: 50, m: 50}
    vary: [n, m]
    complexity: n * m

  # One benchmark for each family of inputs.
  - name: timsort
    target: builtins:sorted
    prep: sizes.py:numbers
    matrix: {order: [random, sorted, reversed]}
    complexity: O(n log n)
