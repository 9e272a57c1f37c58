"""The public function of the sessions analysis."""

from typing import Any

from reproscope._result import Analysis, analyse, with_options
from reproscope.components.sessions.command import specify
from reproscope.compute.sessions.specification import Preprocessing, Sessions
from reproscope.data.dataset_source import DatasetSource


@with_options(Sessions, Preprocessing, DatasetSource)
def sessions(matrix: Any, *, samples: Any = None, **options: Any) -> Analysis:
    """Do the same samples give the same results in another batch, and which correction helps?

    With *within* the mean distance of two samples in one session, *own* that of one sample in two
    sessions and *across* that of two samples in two sessions, Test 1's effect is across/within − 1
    and Test 2's is 1 − own/across. Test 3's is the share of the mean Fisher score that mixing
    sessions loses, and Test 4's the balanced accuracy that a model loses in a new session. A test
    that the design cannot answer says why, and has NaN for its numbers.

    A feature's ICC is σ²_sample/(σ²_sample + σ²_session + σ²_noise), NaN without enough repeats.
    Corrections are judged on samples that they were not fitted to.

    Args:
        matrix: Features × measurements, as a path, a DataFrame or an AnnData. Or one for each
            session, in a list or a dict by session; equal column names are then one sample.
        samples: A path or a DataFrame with a row for each measurement: its name, sample, session
            and, optionally, class and run order.
        **options: Those listed below, and these. `sample_column`, `session_column`,
            `class_column` and `order_column` name the sheet's columns, which are otherwise
            guessed. `contrast` is the two classes to compare. `where={"tissue": "liver"}` keeps a
            part. `relabel` may be a dict.

    Returns:
        Among its tables are "tests", "suspects", "corrections" and "reliability"; with `correct`,
        "corrected"; and with `min_icc`, "filtered". The last two are on the analysed scale.

    Raises:
        InputError: The inputs or options cannot be used. The message says why.
    """
    return analyse(specify, matrix, samples=samples, **options)
