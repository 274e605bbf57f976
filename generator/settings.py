"""The environment for one run. Every program is valid under any of these."""

from __future__ import annotations

from .dice import Dice

# The largest team that a region without num_threads gets, here or from the oracle's `change_icvs`.
LARGEST_DEFAULT_TEAM = 5


def settings(seed: int, run: int) -> dict[str, str]:
    dice = Dice(f"{seed} run {run}")
    sizes = [str(dice.pick(1, 2, 2, 3, 4, LARGEST_DEFAULT_TEAM)) for _ in range(dice.pick(1, 1, 2, 3))]
    kind = dice.pick("static", "dynamic", "guided", "auto")
    modifier = dice.pick("", "monotonic:", "nonmonotonic:" * (kind in ("dynamic", "guided")))
    chunk = dice.pick("", ",1", ",2", ",7", ",1000") * (kind != "auto")
    options: dict[str, tuple[float, object]] = {
        "GENERATED_PACE": (1, dice.between(0, 9999)),
        "OMP_NUM_THREADS": (1, ",".join(sizes)),
        "OMP_MAX_ACTIVE_LEVELS": (0.7, dice.pick(1, 2, 2, 3, 8, 8)),
        "OMP_WAIT_POLICY": (0.5, dice.pick("passive", "passive", "active")),
        "OMP_SCHEDULE": (0.7, modifier + kind + chunk),
        "OMP_CANCELLATION": (0.7, "true"),
        "OMP_MAX_TASK_PRIORITY": (0.6, dice.pick(1, 3, 1000)),
        "OMP_DYNAMIC": (0.08, "true"),
        "OMP_THREAD_LIMIT": (0.1, dice.pick(1, 2, 3, 6, 20)),
        "OMP_PROC_BIND": (0.15, dice.pick("true", "close", "spread", "spread,close")),
        "OMP_NUM_TEAMS": (0.2, dice.between(1, 3)),
        "OMP_STACKSIZE": (0.2, dice.pick("2M", "16M")),
        "KMP_BLOCKTIME": (0.15, dice.pick(0, 1)),
        "KMP_DETERMINISTIC_REDUCTION": (0.15, "true"),
        "MONOMP_SHARE_WORKERS": (0.1, "true"),
        "MONOMP_MAX_THREADS": (0.05, dice.between(1, 3)),
    }
    return {name: str(value) for name, (probability, value) in options.items() if dice.chance(probability)}
