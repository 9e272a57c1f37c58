"""Which samples can take part in the tests that need classes, and how they are split."""

import numpy as np

from reproscope.compute.sessions.stats.design import NO_CLASS, Design, Unanswerable

MIN_PER_CLASS = 3
FOLDS = 3


def session_samples(design: Design, *, repeated_only: bool) -> dict[int, np.ndarray]:
    """The classed samples of each session that has enough of both classes to learn from."""
    design.require_repeats()
    repeated = design.repeats > 1
    eligible = (design.classes != NO_CLASS) & (repeated | (not repeated_only))
    members = {}
    for session, rows in enumerate(design.grid.T):
        samples = np.flatnonzero(eligible & (rows >= 0))
        sizes = np.bincount(design.classes[samples], minlength=2)
        if sizes.min() >= MIN_PER_CLASS and repeated[samples].any():
            members[session] = samples
    if not members:
        which = "that were also measured in another session" if repeated_only else "and a repeat"
        raise Unanswerable(f"no session has {MIN_PER_CLASS} samples of each class {which}")
    return members


def held_out(classes: np.ndarray, splits: int, seed: int) -> np.ndarray:
    """Splits × samples, true for test samples: stratified three-fold partitions, repeated.

    So every sample is tested equally often, and is never on both sides of a split.
    """
    rng = np.random.default_rng([seed, 4])
    keys = classes + rng.random((-(-splits // FOLDS), len(classes)))
    fold = np.argsort(np.argsort(keys)) % FOLDS
    return (fold[:, None] == np.arange(FOLDS)[:, None]).reshape(-1, len(classes))[:splits]


def balancing_weights(classes: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 and give each class half: they turn accuracy into balanced accuracy."""
    return 0.5 / np.bincount(classes)[classes]
