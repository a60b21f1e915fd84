"""lap.py MODULE WORKLOAD SECONDS [STARTED]: times one workload on one engine and prints a line of JSON.

STARTED is the time.time() at which the process was launched.
"""

import importlib
import json
import resource
import statistics
import sys
import time

started = float(sys.argv[4]) if len(sys.argv) > 4 else time.time()
step = importlib.import_module(sys.argv[1]).prepare(sys.argv[2])
losses = [float(step())]
first = time.time() - started
losses += [float(step()) for _ in range(4)]

times = []
end = time.perf_counter() + float(sys.argv[3])
while len(times) < 5 or time.perf_counter() < end:
    before = time.perf_counter()
    step()
    times.append(time.perf_counter() - before)

megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps({"step": statistics.median(times), "first": first, "memory": megabytes, "losses": losses}))
