# yaml-language-server: $schema=../schemas/suite.schema.json
# Whole processes. Needs gcc and node.
benchmarks:
  - name: coreutils-sort
    setup: shuf --input-range 1-{n} --output {dir}/lines
    command: sort {dir}/lines
    complexity: n log n

  - name: c-pairs
    setup: gcc -O1 pairs.c -o {dir}/pairs
    command: "{dir}/pairs {n}"
    complexity: n^2
    tags: [c]

  - name: node-primes
    command: node primes.js {n}
    complexity: n^1.5
    tags: [node]
