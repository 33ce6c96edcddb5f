# yaml-language-server: $schema=../schemas/suite.schema.json
where:
  outerTrials: 3

benchmarks:
  - name: insertion-sort
    target: sorting.py:insertion_sort
    prep: sorting.py:random_list
    complexity: n^2
    tags: [sort, quadratic]
    where: {paramFloor: 16}

  - name: merge-sort
    target: sorting.py:merge_sort
    prep: sorting.py:random_list
    complexity: n log n
    tags: [sort]
    where: {slopeTolerance: 0.1}

  - name: heap-sort
    target: sorting.py:heap_sort
    prep: sorting.py:random_list
    complexity: n log n
    tags: [sort]

  - name: builtin-sort
    target: sorting.py:builtin_sort
    prep: sorting.py:random_list
    complexity: n log n
    tags: [sort]
    where: {outerTrials: 5}
