# True claims about one operation on a structure of size n. Needs sortedcontainers.
benchmarks:
  - name: list.append
    target: "lambda x: x.append(0)"
    prep: operations.py:numbers
    complexity: O(1)
  - name: list.pop
    target: "lambda x: x.pop()"
    prep: operations.py:numbers
    complexity: O(1)
  - name: list index
    target: "lambda x: x[len(x) // 2]"
    prep: operations.py:numbers
    complexity: O(1)
  - name: list.insert first
    target: "lambda x: x.insert(0, 0)"
    prep: operations.py:numbers
    complexity: O(n)
  - name: list.pop first
    target: "lambda x: x.pop(0)"
    prep: operations.py:numbers
    complexity: O(n)
  - name: list search
    target: "lambda x: -1 in x"
    prep: operations.py:numbers
    complexity: O(n)
  - name: bisect
    target: "lambda x: bisect.bisect(x, len(x) // 3)"
    prep: operations.py:numbers
    complexity: O(log n)
  - name: heappush
    target: "lambda x: heapq.heappush(x, random.random())"
    prep: operations.py:heap
    complexity: O(log n)
  - name: heappop
    target: "lambda x: heapq.heappop(x)"
    prep: operations.py:heap
    complexity: O(log n)
  - name: heapreplace
    target: "lambda x: heapq.heapreplace(x, random.random())"
    prep: operations.py:heap
    complexity: O(log n)
  - name: dict insert
    target: "lambda x: x.setdefault(len(x))"
    prep: operations.py:table
    complexity: O(1)
  - name: dict.popitem
    target: "lambda x: x.popitem()"
    prep: operations.py:table
    complexity: O(1)
  - name: set.add
    target: "lambda x: x.add(len(x))"
    prep: operations.py:keys
    complexity: O(1)
  - name: set.add of one key
    target: "lambda x: x.add(-1)"
    prep: operations.py:keys
    complexity: O(1)
  - name: deque.popleft
    target: "lambda x: x.popleft()"
    prep: operations.py:queue
    complexity: O(1)
  - name: deque.appendleft
    target: "lambda x: x.appendleft(0)"
    prep: operations.py:queue
    complexity: O(1)
  - name: OrderedDict.popitem
    target: "lambda x: x.popitem(last=False)"
    prep: operations.py:ordered_table
    complexity: O(1)
  - name: SortedList.add
    target: "lambda x: x.add(random.random())"
    prep: operations.py:sorted_list
    complexity: O(log n)
  - name: SortedList.pop
    target: "lambda x: x.pop(len(x) // 2)"
    prep: operations.py:sorted_list
    complexity: O(log n)
  - name: SortedList index
    target: "lambda x: x[len(x) // 2]"
    prep: operations.py:sorted_list
    complexity: O(log n)
  - name: SortedList.bisect
    target: "lambda x: x.bisect_left(0.5)"
    prep: operations.py:sorted_list
    complexity: O(log n)
  - name: SortedList search
    target: "lambda x: 0.5 in x"
    prep: operations.py:sorted_list
    complexity: O(log n)
  - name: SortedDict insert
    target: "lambda x: x.setdefault(random.random())"
    prep: operations.py:sorted_dict
    complexity: O(log n)
  - name: SortedDict.popitem
    target: "lambda x: x.popitem()"
    prep: operations.py:sorted_dict
    complexity: O(log n)
  - name: SortedSet.add
    target: "lambda x: x.add(random.random())"
    prep: operations.py:sorted_set
    complexity: O(log n)
