"""DADApy's values for the test of TwoNN and overlap in tests/geometry/test_further.py.

Run it in an environment of its own, since DADApy needs NumPy 1: pip install dadapy==0.3.4
"""

import numpy as np
from dadapy import IdEstimation, MetricComparisons

x = np.random.default_rng(0).standard_normal((1200, 10))
y = x + 0.5 * np.random.default_rng(1).standard_normal((1200, 10))
weights = np.random.default_rng(2).random(1200)

estimator = IdEstimation(x)
estimator.compute_id_2NN()
overlaps = MetricComparisons(x).return_data_overlap(y, k=30, avg=False)
for values in (estimator.intrinsic_dim_mus, overlaps):
    print([round(float(value), 9) for value in (*values[:3], values @ weights)])
