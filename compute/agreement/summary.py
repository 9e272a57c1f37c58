"""An Agreement result in words. Each sentence is read off the result's own tables."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from reproscope.compute.agreement.inputs import PreparedStudies
from reproscope.compute.agreement.options import LAMBDA_PAPER, STATISTICS, DrawCounts, pairs_needed
from reproscope.compute.agreement.specification import Agreement
from reproscope.compute.core.inference import LEVEL
from reproscope.data.gene_sets import CITATIONS
from reproscope.data.versions import VERSION
from reproscope.data.wording import count, listing

_NEARLY_ALL = 0.9
_CLEAR_DIFFERENCE = 0.1  # between two pairing probabilities


def summary(tables: Mapping[str, pd.DataFrame], studies: int, is_testable: bool) -> list[str]:
    table, conditions = tables["pathways"], tables["conditions"]
    k, best = len(conditions) // len(table), table.iloc[0]
    where = "both studies" if studies == 2 else f"all {studies} studies"
    shared = count(len(tables.get("shared_samples", ())), "sample")
    if table["p"].isna().all():
        opening = f"Of {len(table):,} pathways, {best['name']} has the highest"
        opening = opening if len(table) > 1 else f"The network “{best['name']}” has"
        estimate = (
            f"{opening} λ = {best['lambda']:.2f}: the share of the {k} conditions that it pairs "
            f"correctly across {where}."
        )
        if is_testable:
            luck = "Large pathways can reach a high λ by luck, so judge λ only with its interval"
            return [estimate, f"{luck} and p, which come from resampling."]
        return [
            f"These studies are not independent: they share {shared}, too many to leave out. So "
            "there is no test, and λ is no evidence that anything reproduces.",
            estimate,
        ]
    lines = [_headline(table, k, where), _clearest(table)]
    if "shared_samples" in tables:
        lines.append(f"The studies appear to share {shared}; one copy of each was left out.")
    lines += [*_against_random_sets(table), *_near_the_threshold(table)]
    return [*lines, *_preserved(table, conditions), *_against_ceiling(table)]


def pathway_verdict(row: pd.Series, k: int) -> str:
    return f"Differences {_recur(row, k)}"


def _recur(row: pd.Series, k: int, where: str = "") -> str:
    paired = round(row["r"] * k)
    find = f"{paired} of the {k} conditions {'finds its' if paired == 1 else 'find their'}"
    match row["verdict"]:
        case "distinguishes":
            return f"recur{where}, and {find} counterpart."
        case "recurs" if paired >= pairs_needed(k):
            return f"recur{where}, but λ is no higher than by chance."
        case "recurs":
            find = f"only {find}" if paired else "no condition finds its"
            return f"recur{where}, but {find} counterpart."
    return f"are not shown to recur{where}."


def against_ceiling(table: pd.DataFrame) -> str:
    """Whether these pathways, on average, are "short" of their ceiling, "at" it, or both are so
    near chance that it is "unknown". The margin is about twice the spread of the gap between
    random halves of one study."""
    margin = 0.03 + 0.09 / np.sqrt(len(table))
    ceiling, between, chance = table[["ceiling", "halves_lambda", "halves_chance"]].mean()
    if ceiling - chance <= margin / 2:
        return "unknown"
    if ceiling - between > margin:
        return "short"
    return "at" if between - chance > margin / 2 else "unknown"


def would_more_samples_help(table: pd.DataFrame) -> str:
    """For one pathway's row. The curve's own slope does not foretell it, so it is not used."""
    row = table.iloc[0]
    if row["ci_low"] >= _NEARLY_ALL:
        return "More samples would add little: nearly every condition is surely paired already."
    if "ceiling" in table and against_ceiling(table) == "short":
        return (
            "More samples are unlikely to close the gap: each study agrees with itself clearly "
            "better than with the other, so the studies differ."
        )
    if row["verdict"] == "none":
        return (
            "These samples cannot tell whether more would help: they would only if the conditions "
            "truly differ in this pathway."
        )
    return "More samples would probably raise λ, since the differences recur."


def _headline(table: pd.DataFrame, k: int, where: str) -> str:
    found = int((table["verdict"] != "none").sum())
    apart = int((table["verdict"] == "distinguishes").sum())
    if len(table) == 1:
        verdict = _recur(table.iloc[0], k, f" in {where}")
        return f"In the network “{table['name'].iloc[0]}”, co-expression differences {verdict}"
    differences = f"co-expression differences between the {k} conditions"
    if not found:
        return (
            f"In none of the {len(table):,} pathways are {differences} shown to recur in {where} "
            f"(q ≤ {LEVEL})."
        )
    return (
        f"In {found:,} of {len(table):,} pathways, {differences} recur in {where} (q ≤ {LEVEL}). "
        f"{f'{apart:,}' if apart else 'None'} of these also "
        f"{'distinguish' if apart > 1 else 'distinguishes'} the conditions, pairing "
        f"{'both' if k == 2 else f'at least {pairs_needed(k)}'} correctly."
    )


def _clearest(table: pd.DataFrame) -> str:
    best = table.iloc[0]
    opening = "The nearest is" if best["verdict"] == "none" else "The evidence is strongest for"
    opening += f" {best['name']}:"
    return (
        f"{opening if len(table) > 1 else 'It has'} λ = {best['lambda']:.2f} (95% interval "
        f"{best['ci_low']:.2f} to {best['ci_high']:.2f}), where shuffled samples give "
        f"{best['chance_lambda']:.2f}, and p = {best['p']:.2g}. λ is the share of conditions whose "
        "networks are expected to find their counterpart."
    )


def _near_the_threshold(table: pd.DataFrame) -> Iterator[str]:
    found, small = (table["q"] <= LEVEL).sum(), (table["p"] <= LEVEL).sum()
    if small > max(2 * found, 2 * LEVEL * len(table), 2):
        yield (
            f"Taken one at a time, {small:,} have p ≤ {LEVEL}, where chance would give about "
            f"{LEVEL * len(table):,.0f}."
        )
    if open_ := int((~table["settled"]).sum()):
        yield (
            f"{count(open_, 'pathway')} could fall on either side of q = {LEVEL} with another "
            "seed. More resamples narrow that."
        )


def _against_random_sets(table: pd.DataFrame) -> Iterator[str]:
    rows = table[table["specific_p"].notna()]
    if (rows["verdict"] == "none").all():
        return
    mean, random = rows[["lambda", "random_lambda"]].mean()
    special = (rows["specific_p"] <= LEVEL).sum()
    if len(table) == 1:
        yield (
            f"Random gene sets of its size reach λ = {random:.2f}, and its differences recur "
            f"{'more' if special else 'no more'} clearly than theirs "
            f"(specific p = {rows['specific_p'].iloc[0]:.2g})."
        )
        return
    yield (
        f"Random gene sets of the same sizes reach a mean λ of {random:.2f}, and the pathways "
        f"{mean:.2f}. Taken one at a time, {special:,} {'does' if special == 1 else 'do'} better "
        f"than random sets (specific p ≤ {LEVEL}), where chance would give "
        f"{LEVEL * len(rows):,.1f}."
    )


def _preserved(table: pd.DataFrame, conditions: pd.DataFrame) -> Iterator[str]:
    found = conditions["pathway"].isin(table["pathway"][table["verdict"] != "none"])
    means = conditions[found].groupby("condition")["equal_size_probability"].mean()
    if found.any() and np.ptp(means) > _CLEAR_DIFFERENCE:
        yield (
            f"With every condition cut to the same number of samples, {means.idxmax()} is "
            f"recognised best where differences recur (pairing probability {means.max():.2f}) and "
            f"{means.idxmin()} worst ({means.min():.2f})."
        )


def _against_ceiling(table: pd.DataFrame) -> Iterator[str]:
    if "ceiling" not in table:
        return
    ceiling, between, chance = table[["ceiling", "halves_lambda", "halves_chance"]].mean()
    meaning = {
        "short": "the studies differ by more than their sample sizes explain",
        "at": "the studies agree as well as the weaker one's samples allow",
        "unknown": "a study hardly agrees even with itself, so its samples are too few or its "
        "conditions too alike",
    }[against_ceiling(table)]
    yield (
        f"In halves of the samples, {'mean ' * (len(table) > 1)}λ is {between:.2f} between the "
        f"studies, {ceiling:.2f} for the weaker study against itself and {chance:.2f} by chance: "
        f"{meaning}."
    )


def methods(specification: Agreement, inputs: PreparedStudies, table: pd.DataFrame) -> str:
    design, wanted = inputs.design(), specification.pathways
    studies = []
    for n, (study, own) in enumerate(zip(specification.studies, inputs.samples, strict=True)):
        adjusted = listing(own.covariate_columns, 20)
        studies.append(
            f"{study.name} ({sum(design['sizes'][n]):,} samples; "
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
        f"{count(len(inputs.usable), 'shared gene')}. Networks were compared by the Fisher-"
        f"transformed correlation of their {STATISTICS[specification.statistic]}. Benchmark λ "
        f"takes study {specification.reference.upper()} "
        f"({inputs.studies[specification.reference_number]}) as the reference. "
    )
    if table["p"].notna().any():
        units = "donors" if any(own.donors is not None for own in inputs.samples) else "samples"
        effort = DrawCounts.of(specification.resamples, len(table))
        fewest, most = table["shuffles"].min(), table["shuffles"].max()
        text += (
            f"95% intervals come from {effort.bootstraps:,} Bayesian bootstrap resamples of "
            f"{units} (Rubin 1981), recentred on the observed preservation matrix. Whether "
            "differences between conditions recur was tested with the inner product of the "
            "studies' condition-centred, standardised networks, over its spread under relabelling "
            f"of genes (Mantel 1967). P values come from {fewest:,} to {most:,} permutations of "
            f"standardised {units} between conditions, spent where the side of the q threshold was "
            "still open. Each study was permuted against each other one as observed, and the "
            "largest p was taken; q values "
            "follow Benjamini and Hochberg (1995). A pathway was said to distinguish the "
            f"conditions if q ≤ {LEVEL}, at least {pairs_needed(len(design['labels']))} conditions "
            "were paired correctly and λ exceeded its mean under permutation. "
        )
        if table["specific_p"].notna().any():
            text += f"Pathways were compared with {effort.random_sets:,} random gene sets. "
        text += (
            f"Pairing at equal sample sizes{' and in halves' * ('ceiling' in table)} "
            f"is the mean of {effort.subsamples} subsamples. The seed was {specification.seed}. "
        )
    if dropped := int(inputs.overlap.left_out.sum()):
        text += f"{count(dropped, 'sample')} that another study also held had been left out. "
    return text + f"The analysis used ReproScope {VERSION}."
