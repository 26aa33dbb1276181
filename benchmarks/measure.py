"""Runs a command, and prints its exit code, its seconds and the peak megabytes of its largest process.

Linux starts a child's peak at its parent's, so this must be a small process of its own, and not pytest.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    print(code, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
