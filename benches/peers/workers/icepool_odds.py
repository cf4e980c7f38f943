"""Times an icepool program that leaves its distributions in `answer`.

Usage: icepool_odds.py PROGRAM
"""

import functools
import gc
import json
import sys
import time

import icepool
from icepool.evaluator.multiset_evaluator_base import MultisetEvaluatorBase

# Python specialises its bytecode over the first few runs.
RUNS = 8
CACHED_FUNCTION = type(functools.cache(int))


def forget():
    """Empties icepool's global caches, which would answer a repeated question for free."""
    icepool.math.comb_row_cache.clear()
    for item in gc.get_objects():
        if isinstance(item, CACHED_FUNCTION) and item.__module__.startswith("icepool"):
            item.cache_clear()
        elif isinstance(item, MultisetEvaluatorBase):
            vars(item).pop("_cache", None)
    gc.collect()


def measure(code):
    forget()
    scope = {}
    start = time.perf_counter()
    exec(code, scope)
    seconds = time.perf_counter() - start
    odds = [
        [(int(outcome), weight / die.denominator()) for outcome, weight in die.items()]
        for die in scope["answer"]
    ]
    return {"seconds": seconds, "answer": {"exact": odds}}


code = compile(sys.argv[1], "program", "exec")
print(json.dumps(min((measure(code) for _ in range(RUNS)), key=lambda run: run["seconds"])))
