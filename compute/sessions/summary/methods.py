"""The methods paragraph of a sessions analysis. It describes only what the result holds."""

from collections.abc import Collection, Sequence

from reproscope.compute.sessions.preparation.layout import Layout
from reproscope.compute.sessions.specification import CORRECTION_NAMES, DISTANCE_NAMES, Sessions
from reproscope.compute.sessions.stats.effort import Effort
from reproscope.compute.sessions.stats.svm import COST
from reproscope.compute.sessions.summary.verdicts import NOT_ANSWERED, Verdict

PAPER = (
    "Hauskrecht and Pelikan (Inter-session reproducibility measures for high-throughput data "
    "sources, Summit on Translational Bioinformatics, 2008, PMID 21347125)"
)


def methods(
    settings: Sessions,
    preparation: Sequence[str],
    layout: Layout,
    effort: Effort,
    tests: dict[int, Verdict],
    tables: Collection[str],
) -> str:
    ran = {test for test, verdict in tests.items() if verdict.answer != NOT_ANSWERED}
    tested, distance = settings.resamples > 0, DISTANCE_NAMES[settings.distance]
    sentences = [
        "Reproducibility across sessions was assessed in ReproScope"
        + f" with the tests of {PAPER}" * bool(ran)
        + ".",
        *preparation,
        "Baselines were estimated with SNIP, as implemented in pybaselines."
        * ("spectrum" in tables and "baseline" in settings.preprocessing.steps),
        f"The values were corrected by {CORRECTION_NAMES[settings.correct]}, without use of the "
        "classes." * (settings.correct != "none"),
        "Technical replicates were averaged within sessions."
        * (len(layout.profile_of_run) > len(layout.design.sample)),
        "Inter-session noise (Test 1) and profile similarity (Test 2) were measured on all pairs "
        f"of profiles, by the {distance}." * bool(ran & {1, 2}),
        f"Their one-sided p-values are from {settings.resamples:,} permutations, of sessions "
        "within samples and of samples within sessions, and their 95% intervals from a jackknife "
        "over samples." * (tested and bool(ran & {1, 2})),
        "For pattern reproducibility (Test 3), each session's mean Fisher score was compared with "
        f"{effort.fisher_mixes:,} random mixed-session data sets of the same samples." * (3 in ran),
        f"Linear support vector machines (C = {COST:g} on training data scaled to unit total "
        f"variance, classes weighted equally) were assessed on {effort.splits} stratified "
        f"two-to-one splits of the samples, with {effort.mixes:,} mixes each." * bool(ran & {3, 4}),
        "Test 3's p-value joins two-sided permutation tests of the mean Fisher score and of "
        "balanced accuracy by Simes's rule." * (tested and 3 in ran),
        "For generalisability (Test 4), models trained on mixes of the other sessions were "
        "compared with models trained on the target session, by balanced accuracy." * (4 in ran),
        f"Its two-sided p-value is from {effort.shuffles:,} permutations of sessions within "
        "samples." * (tested and 4 in ran),
        "Tests 3 and 4 were not completed." * (len(tests) < 4),
        "Drift was tested in each feature by two-way analysis of variance (sample and session), "
        "with Benjamini-Hochberg correction." * ("drift" in tables),
        "Reliability is the two-way, absolute-agreement intraclass correlation of single "
        "measurements, ICC(A,1), from the same model." * ("reliability" in tables),
        "Each feature's variance was divided between class and batch by two-way analysis of "
        "variance (ω²), with Benjamini-Hochberg correction." * ("variance" in tables),
        f"Batches were compared by the {distance}, with {settings.resamples:,} permutations within "
        "classes." * (tested and "batches" in tables),
        "Corrections were fitted to some samples and judged on the others, by "
        + (
            "a sample's distance to itself across sessions over that to others in its session"
            if layout.design.linked
            else "the distance between batches over that within one"
        )
        + ", with a jackknife interval over samples."
        if "corrections" in tables
        else "",
        f"The random seed was {settings.seed}.",
    ]
    return " ".join(filter(None, sentences))
