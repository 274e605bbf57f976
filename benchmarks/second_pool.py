"""second_pool.py SECONDS: prints the nanoseconds for a product on OpenBLAS's pool and then a fit on OpenMP's."""

import sys

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from stepping import nanoseconds_per_step

generator = np.random.default_rng(0)
features, weights = generator.normal(size=(4000, 256)), generator.normal(size=(256, 24))
labels = features[:, 0] > features[:, 1]


def step() -> None:
    HistGradientBoostingClassifier(max_iter=2, max_bins=32, early_stopping=False).fit(features @ weights, labels)


print(nanoseconds_per_step(step, float(sys.argv[1])))
