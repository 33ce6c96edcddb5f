# yaml-language-server: $schema=../schemas/suite.schema.json
# Programs that time themselves, so that start-up costs nothing. Needs gcc and node.
benchmarks:
  - name: c-checksum
    setup: gcc -O1 self_timed.c -o {dir}/checksum
    command: "{dir}/checksum {n} {target_nanos}"
    selfTimed: true
    complexity: n
    tags: [c]

  - name: node-dedupe
    command: node self_timed.js {n} {target_nanos}
    selfTimed: true
    complexity: n^2
    tags: [node]
