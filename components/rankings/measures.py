"""The measures that a heatmap or an experiment can show."""

from typing import NamedTuple


class Measure(NamedTuple):
    label: str
    unit: str  # short enough for a colour bar
    format: str
    meaning: str


MEASURES = {
    "score": Measure(
        "R2KS score",
        "R2KS",
        ".3f",
        "How far the overlap of two lists' leading parts passes what chance would give, at the "
        "best pair of cut-offs.",
    ),
    "opposite_score": Measure(
        "Opposite score",
        "Opposite",
        ".3f",
        "The R2KS score with one list turned over, so that its bottom meets the other's top.",
    ),
    "normalised": Measure(
        "Normalised R2KS",
        "√N × R2KS",
        ".2f",
        "The score times the root of the number of shared items. Unweighted, its chance level is "
        "then nearly the same at any length.",
    ),
    "hypergeometric": Measure(
        "Hypergeometric overlap",
        "−log10 p",
        ".1f",
        "The most surprising overlap at one cut-off for both lists. Being the best of many tests, "
        "it is a score and not a p value.",
    ),
    "ordered_list": Measure(
        "OrderedList overlap",
        "Overlap score",
        ",.1f",
        "The overlaps at every depth down to a fifth of the lists, summed with falling weights.",
    ),
    "euclidean": Measure(
        "Euclidean distance",
        "Distance",
        ".4g",
        "The distance between the values behind the ranks, so smaller is more alike. It means "
        "something only where both lists are in the same units.",
    ),
}
