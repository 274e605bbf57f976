"""Fails unless LightGBM and scikit-learn both run on monomp. With --import, `import monomp` comes first."""

from __future__ import annotations

import importlib
import sys


def main() -> None:
    if "--import" in sys.argv:
        importlib.import_module("monomp")
    import lightgbm
    import numpy
    import sklearn.cluster

    import monomp

    points = numpy.random.default_rng(0).random((2000, 8))
    with monomp.profile(quiet=True) as profile:
        lightgbm.train({"verbose": -1}, lightgbm.Dataset(points, points[:, 0]), 3)
        sklearn.cluster.KMeans(4, n_init=1).fit(points)
    libraries = {region["library"] for region in profile.regions}
    assert all(any(name in library for library in libraries) for name in ("lightgbm", "sklearn")), libraries
    info = monomp.info()
    assert info["active"] and not info["other_runtimes"], info


if __name__ == "__main__":
    main()
