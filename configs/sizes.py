"""Targets with more than one parameter, for sizes.yaml."""

import random


def two_words(n, m):
    return random.choices("acgt", k=n), random.choices("acgt", k=m)


def edit_distance(words):
    source, goal = words
    costs = list(range(len(goal) + 1))
    for letter in source:
        diagonal = costs[0]
        costs[0] += 1
        for j, wanted in enumerate(goal, 1):
            replace, diagonal = diagonal + (letter != wanted), costs[j]
            costs[j] = min(replace, costs[j] + 1, costs[j - 1] + 1)
    return costs[-1]


def numbers(n, order):
    values = [random.random() for _ in range(n)]
    return values if order == "random" else sorted(values, reverse=order == "reversed")
