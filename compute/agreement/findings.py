"""An Agreement result in words."""

import math

import numpy as np
import pandas as pd

from reproscope.compute.agreement.inputs import Inputs
from reproscope.compute.agreement.options import LAMBDA_PAPER, MOST_FOR_INTERVALS, STATISTICS
from reproscope.compute.agreement.specification import Agreement, letter
from reproscope.compute.core.inference import LEVEL
from reproscope.compute.core.specification import MAX_RESAMPLES
from reproscope.data.gene_sets import CITATIONS
from reproscope.data.versions import VERSION
from reproscope.data.wording import count, listing


def summary(table: pd.DataFrame, pairing: np.ndarray, inputs: Inputs) -> list[str]:
    """`table` and `pairing` are in the order shown."""
    names, studies = inputs.conditions.names, len(inputs.studies)
    where = "both studies" if studies == 2 else f"all {studies} studies"
    apart = f"the {len(names)} conditions apart in {where}"
    if table["p"].isna().all():
        best = table.iloc[0]
        opening = f"Of {len(table):,} pathways, {best['name']} has the highest"
        opening = opening if len(table) > 1 else f"The network “{best['name']}” has"
        return [
            f"{opening} λ = {best['lambda']:.2f}: the share of the {len(names)} conditions that "
            f"it pairs correctly across {where}.",
            "Large pathways can reach a high λ by luck, so judge λ only with its interval and p, "
            "which come from resampling.",
        ]
    found = (table["q"] <= LEVEL).to_numpy()
    if len(table) == 1:
        verb = "tells" if found[0] else "does not tell"
        lead = f"The network “{table['name'].iloc[0]}” {verb} {apart} better than chance."
    elif found.any():
        verb = "tells" if found.sum() == 1 else "tell"
        lead = f"{found.sum():,} of {len(table):,} pathways {verb} {apart} better than chance"
        lead += f" (q ≤ {LEVEL})."
    else:
        lead = f"None of the {len(table):,} pathways tells {apart} beyond doubt (q ≤ {LEVEL})."
    best = table.iloc[0]
    opening = (
        "It has"
        if len(table) == 1
        else f"{'The clearest' if found.any() else 'The nearest'} is {best['name']}:"
    )
    lines = [
        lead,
        f"{opening} λ = {best['lambda']:.2f} (95% interval {best['ci_low']:.2f} to "
        f"{best['ci_high']:.2f}), where shuffled samples give {best['chance_lambda']:.2f} "
        f"(p = {best['p']:.2g}). λ is the share of conditions whose networks find their "
        "counterpart in the other study.",
    ]
    if (unadjusted := (table["p"] <= LEVEL).sum()) > max(found.sum(), 2 * LEVEL * len(table), 1):
        lines.append(
            f"Taken one at a time, {unadjusted:,} have p ≤ {LEVEL}, where chance would give about "
            f"{LEVEL * len(table):,.0f}."
        )
    if found.any() and np.ptp(mean := pairing[found].mean(axis=0)) > 0.1:
        lines.append(
            f"{'Where q is low, ' if found.sum() > 1 else ''}{names[mean.argmax()]} is "
            f"recognised best (pairing probability {mean.max():.2f}) and {names[mean.argmin()]} "
            f"worst ({mean.min():.2f})."
        )
    return lines + _held_back(table)


def _held_back(table: pd.DataFrame) -> list[str]:
    at_floor = np.isclose(table["p"] * (table["shuffles"] + 1), 1) & (table["q"] > LEVEL)
    if not at_floor.any():
        return []
    needed = math.ceil(len(table) / LEVEL)  # with which even one pathway could reach the level
    needed = min(round(2 * needed, 1 - len(str(needed))), MAX_RESAMPLES)
    return [
        f"Too few shuffles hold q back: {count(at_floor.sum(), 'pathway')} beat all "
        f"{table['shuffles'].max():,} of them, so the true p may be smaller. "
        f"About {needed:,} resamples would settle whether it is small enough."
    ]


def methods(specification: Agreement, inputs: Inputs, table: pd.DataFrame) -> str:
    design, wanted = inputs.design(), specification.pathways
    studies = []
    for n, (study, own) in enumerate(zip(specification.studies, inputs.samples, strict=True)):
        adjusted = listing(own.covariate_columns, 20)
        studies.append(
            f"{study.matrix.name} ({sum(design['sizes'][n]):,} samples; "
            f"{'partial ' if adjusted else ''}{study.correlation.capitalize()} correlation"
            f"{' adjusted for ' + adjusted if adjusted else ''}"
            f"{'; ' + inputs.scales[n] if inputs.scales[n] else ''})"
        )
    origins = [CITATIONS[key] for key in wanted.collections] + (
        [wanted.file.name] if wanted.file else []
    )
    sets = (
        f" from {listing(origins)}, with {wanted.smallest} to {wanted.largest} shared genes"
        if origins
        else ""
    )
    text = (
        f"Agreement of co-expression networks across {count(len(design['labels']), 'condition')} "
        f"({listing(inputs.conditions.names, 12)}) was measured with λ ({LAMBDA_PAPER}) in "
        f"{' and '.join(studies)}, for {count(len(table), 'gene set')}{sets}, among "
        f"{count(inputs.usable_genes, 'shared gene')}. Networks were compared by the Fisher-"
        f"transformed correlation of their {STATISTICS[specification.statistic]}. Benchmark λ "
        f"takes study {letter(specification.reference)} "
        f"({inputs.studies[specification.reference]}) as the reference. "
    )
    if table["p"].notna().any():
        units = "donors" if any(own.donor_column for own in inputs.samples) else "samples"
        tested = (
            "the trace of the double-centred preservation matrix over its norm"
            if len(design["labels"]) > 2
            else "the standardised correlation of the studies' differences between the conditions"
        )
        text += (
            f"95% intervals come from {min(specification.resamples, MOST_FOR_INTERVALS):,} "
            f"Bayesian bootstrap resamples of {units} (Rubin 1981), recentred on the observed "
            f"preservation matrix. P values come from up to {specification.resamples:,} shuffles "
            "of standardised samples between conditions within each study, with early stopping "
            "(Besag and Clifford 1991), and q values follow Benjamini and Hochberg (1995); the "
            f"seed was {specification.seed}. The test statistic was {tested}. "
        )
    return text + f"The analysis used ReproScope {VERSION}."
