# yaml-language-server: $schema=../schemas/suite.schema.json
# lean_stand_in.py answers as a lean-bench executable does, so this runs without Lean.
# For a real one, `leanbench init --lean-bench .lake/build/bin/NAME` writes the suite.
benchmarks:
  - target: Demo.triangle
    leanBench: ./lean_stand_in.py
    complexity: n * n

  - target: Demo.triangle300
    leanBench: ./lean_stand_in.py
    fixed: true
    where: {repeats: 3, expectedHash: "0xaf32"}
