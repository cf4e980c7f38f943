"""Rolls each line of standard input, then prints the seconds that took, start-up aside."""

import sys
import time

import d20

start = time.perf_counter()
for line in sys.stdin:
    print(d20.roll(line.rstrip()))
sys.stdout.flush()
print(time.perf_counter() - start)
