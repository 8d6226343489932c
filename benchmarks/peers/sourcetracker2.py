"""Time SourceTracker2's own API. Its Python runs this file, so it imports nothing of ours.

Arguments: tables of pooled sources and of rarefied sinks, a file for the result, and the
parameters as JSON. The seconds that the call took are printed.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from sourcetracker._sourcetracker import _gibbs

if __name__ == "__main__":
    sources, sinks = (pd.read_csv(path, index_col=0) for path in sys.argv[1:3])
    np.random.seed(0)  # noqa: NPY002 (it draws from the global generator)
    start = time.perf_counter()
    shares, _ = _gibbs(sources, sinks, **json.loads(sys.argv[4]))
    print(time.perf_counter() - start)
    shares.to_csv(sys.argv[3])
