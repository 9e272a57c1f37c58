"""The paragraph for a paper. It describes only what was done."""

from reproscope.compute.rankings.comparison import Compared
from reproscope.compute.rankings.inputs import PreparedLists
from reproscope.compute.rankings.specification import Rankings
from reproscope.compute.rankings.stats import camera, list_null
from reproscope.compute.rankings.stats.moderated_t import Contrast, TwoConditions
from reproscope.data.gene_sets import CITATIONS, COLLECTIONS
from reproscope.data.wording import listing

CITATION = (
    "Ni and Vingron, R2KS: a novel measure for comparing gene expression based on ranked gene "
    "lists, Journal of Computational Biology, 2012"
)
_ENDS = {
    "both": "the larger of the scores from the top and from the bottom of both lists",
    "top": "the score from the top of both lists",
    "opposite": "the larger of the two scores with one list reversed (opposite regulation)",
}


def methods(specification: Rankings, inputs: PreparedLists, found: Compared) -> str:
    noun = inputs.noun
    weighting = (
        f"weighted towards the first {specification.pivot * 100:g}% of each list"
        if specification.weighting == "pivot"
        else "unweighted"
    )
    if found.lists.signature.any():
        weighting += " (unweighted for signatures of up and down)"
    ways = "; ".join(f"{files}: {how}" for files, how in inputs.how)
    text = [
        f"Ranked lists were compared in ReproScope with the exact R2KS score ({CITATION}), "
        f"{weighting}, taking {_ENDS[specification.ends]}, on the {noun}s that each pair shared. "
        f"The lists were made as follows ({ways}). Ties were broken at random, independently for "
        f"different lists (seed {specification.seed})."
    ]
    if any(isinstance(study.model, Contrast) for study in inputs.studies):
        text.append(
            "The moderated t is that of Smyth (2004), with its prior from all rows of a matrix."
        )
    if len(found.pairs) > 1 and not inputs.query:
        text.append("Lists were clustered by average linkage.")
    if found.pairs.p.notna().any():
        text += _tests(specification, inputs, found)
    if len(found.tested) > 1:
        text.append(
            f"Replicated {noun}s were found by AdaFilter (Wang, Gui, Su, Sabatti and Owen, 2022) "
            "on the partial conjunction of one-sided p values, at a false discovery rate of 5%."
        )
    if len(found.pathways):
        text.append(_pathways(found))
    return " ".join(text)


def _tests(specification: Rankings, inputs: PreparedLists, found: Compared) -> list[str]:
    nulls, noun, text = set(found.pairs.null.dropna()), inputs.noun, []
    if "samples" in nulls:
        text.append(
            "Where samples were given, p values came from holding one list and making the other "
            f"again from up to {found.pairs.permutations.max():,} permutations of its samples "
            "(whole donors, or within donors, where there were any), for each side that had "
            "enough, and keeping the larger p."
        )
        if any(isinstance(study.model, TwoConditions) for study in inputs.studies):
            text.append("For this test, a study of two conditions was ranked by moderated t.")
    if "lists" in nulls:
        widths = found.pairs.null_width.dropna()
        width = " to ".join(dict.fromkeys(f"{each:.2f}" for each in (widths.min(), widths.max())))
        if not widths.isin([list_null.WIDTH, list_null.SIGNATURE_WIDTH]).all():
            width += ", fitted to the spread of the pairs' scores"
        text.append(
            f"For bare lists, p values came from a null that keeps each {noun}'s distance from the "
            "middle of the lists and draws its side again, with a correlation between the lists "
            f"whose Fisher z is normal about 0; its standard deviation was {width}. Where "
            "Spearman's correlation, under a null a quarter wider, gave a p over ten times "
            "smaller, ten times that p was used."
        )
        if found.lists.signature.any():
            text.append(f"Against a signature, its {noun}s were shifted instead.")
    first, second = inputs.controls[inputs.pairs.T]
    if ((first == second) & (first != "")).any():
        text.append(
            f"Lists with a common control were also tested by shuffling each {noun}'s scores "
            "among them, and the larger p was kept."
        )
    if specification.ends != "opposite":
        text.append("Each pair was also tested with one list reversed, and that p was doubled.")
    return [*text, "q values are Benjamini-Hochberg."]


def _pathways(found: Compared) -> str:
    cited = {COLLECTIONS[key]: citation for key, citation in CITATIONS.items()}
    origins = listing(cited.get(name, name) for name in found.pathways.collection.unique())
    measured = found.arrays["correlation_measured"]
    ways = [
        *["estimated from the residuals of a contrast"] * bool(measured.any()),
        *[f"taken as {camera.ASSUMED_CORRELATION:g}"] * (not measured.all()),
    ]
    return (
        f"Gene sets ({origins}) were tested in each list by the competitive test of Wu and Smyth "
        "(2012) on normal scores of the ranks, with the correlation within a set "
        f"{' or else '.join(ways)}; the lists' p values were combined by AdaFilter."
    )
