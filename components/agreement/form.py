"""The Agreement form, and the answers that give a specification back."""

from collections.abc import Sequence
from typing import Any

from reproscope.components.core.blocks import Text
from reproscope.components.core.form import Form
from reproscope.compute.agreement import samples
from reproscope.compute.agreement.conditions import MAX_CONDITIONS, namesake
from reproscope.compute.agreement.options import (
    MAX_STUDIES,
    STATISTICS,
    TRANSFORMS,
    split_genes,
)
from reproscope.compute.agreement.specification import Agreement, Coverage, Pathways, Study, letter
from reproscope.data.content import Matrix, load_as
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS
from reproscope.data.samples import conditions_from_names, likely_condition
from reproscope.data.source import Source
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing

_WAYS = {
    "collections": "Whole collections",
    "pick": "Search and pick",
    "file": "My own file",
    "paste": "Paste genes",
    "all": "All genes",
}
_COLLECTIONS = {str(key): name for key, name in COLLECTIONS.items()}
_CORRELATIONS = {"pearson": "Pearson", "spearman": "Spearman"}
_MOST_GROUPS_BY_HAND = 30


def ask(form: Form) -> Agreement | None:
    number = form.peek("studies", 2, range(2, MAX_STUDIES + 1))
    studies: list[Study] = []
    for n in range(number):
        with form.step(f"Study {letter(n)}", half=True):
            if study := _study(form, letter(n)):
                studies.append(study)
    ready, conditions, pathways = len(studies) == number, tuple[str, ...](), None
    if ready:
        with form.step("Conditions"):
            studies, conditions = _pairs(form, studies)
    with form.step("Pathways"):
        pathways = _pathways(form, [study.matrix for study in studies] if ready else [])
    with form.step("Settings"):
        form.number(
            "studies", "Number of studies", 2, f"Up to {MAX_STUDIES}.", min=2, max=MAX_STUDIES
        )
        with form.fold():
            settings = _settings(form, number)
        if ready and pathways:
            return Agreement(
                studies=tuple(studies), pathways=pathways, conditions=conditions, **settings
            )
    return None


def answers(specification: Agreement) -> dict[str, Any]:
    wanted = specification.pathways
    ways = {
        "all": wanted.all_genes,
        "paste": wanted.genes,
        "file": wanted.file,
        "pick": wanted.picked,
    }
    found = specification.model_dump(
        include={"statistic", "edge_interval", "resamples", "seed"}
    ) | {
        "studies": len(specification.studies),
        "reference": letter(specification.reference),
        "mapping": specification.mapping,
        "conditions": list(specification.conditions),
        "way": next((way for way, given in ways.items() if given), "collections"),
        "collections": list(wanted.collections) or ["hallmark"],
        "picked": list(wanted.picked),
        "sets": wanted.file,
        "genes": "\n".join(wanted.genes),
        "smallest": wanted.smallest,
        "largest": wanted.largest,
    }
    for n, study in enumerate(specification.studies):
        own = {
            name: value
            for name, value in study
            if value is not None and name not in ("assigned", "paired")
        }
        own |= {f"partner {first}": partner for first, partner in study.paired}
        own |= {f"samples {condition}": names for condition, names in study.assigned}
        own |= {"groups": [condition for condition, _ in study.assigned]} if study.assigned else {}
        own |= {"repair": bool(study.paired)}
        own |= {"donor": None} if study.donor == "" else {}
        found |= {f"{letter(n)} {name}": value for name, value in own.items()}
    return found


def _study(form: Form, key: str) -> Study | None:
    hint = "Genes by samples: CSV, TSV, Excel, GCT, GEO, h5ad and more."
    matrix = form.file(f"{key} matrix", "Expression matrix", "matrix", hint=hint)
    hint = "A row for each sample, with its condition."
    sheet = form.file(f"{key} sheet", "Sample sheet", "sample sheet", hint=hint)
    if matrix is None:
        return None
    content, study = load_as(Matrix, matrix, form.load), Study(matrix=matrix, sheet=sheet)
    choices: dict[str, Any] = {}
    columns: list[str] = []
    if sheet is None and content.sheet is None:
        choices["assigned"] = _by_hand(form, key, content.samples)
        has_conditions = choices["assigned"] is not None
    else:
        found, name = samples.annotations(study, form.load), f"{key} condition"
        columns = [column for column in found.table if column != found.key]
        hint = "The column that gives each sample's tissue, subtype or group."
        choices["condition"] = form.guess(name, "Condition", columns, likely_condition(found), hint)
        condition = form.values[name]
        has_conditions = condition is not None
        if not has_conditions:
            form.show(Text("Choose the column that holds the conditions.", "warning"))
        columns = [column for column in columns if column != condition]
    with form.fold("Correlation, covariates and scale"):
        choices["correlation"] = form.toggle(
            f"{key} correlation", "Correlation", _CORRELATIONS, "pearson"
        )
        if columns:
            hint = "Correlations become partial ones, with these held constant."
            choices["covariates"] = form.multiselect(
                f"{key} covariates", "Covariates", columns, hint=hint
            )
            hint = "If one donor gave several samples, resampling keeps them together."
            likely = samples.likely_donor(found, condition)
            choices["donor"] = form.guess(f"{key} donor", "Donor", columns, likely, hint)
        scales = {str(value): label for value, label in TRANSFORMS.items()}
        choices["transform"] = form.select(f"{key} transform", "Scale", scales, "auto") or "auto"
    return Study(matrix=matrix, sheet=sheet, **choices) if has_conditions else None


def _by_hand(
    form: Form, key: str, names: list[str]
) -> tuple[tuple[str, tuple[str, ...]], ...] | None:
    """Empty while the proposal from the names stands, and None while there are no conditions."""
    proposed = conditions_from_names(names)
    groups = sorted(set(proposed))
    usable = 1 < len(groups) <= min(_MOST_GROUPS_BY_HAND, len(names) / 2)
    hint = "Add a sheet above, or type each condition here and press Enter."
    conditions = form.tags(
        f"{key} groups", "Conditions", groups[:100], hint, groups if usable else []
    )
    assigned = []
    if conditions:
        with form.fold("Which samples are in each condition"):
            for condition in conditions[:MAX_CONDITIONS]:
                likely = [
                    name for name, group in zip(names, proposed, strict=True) if group == condition
                ]
                likely = likely or [
                    name for name in names if label_key(condition) in label_key(name)
                ]
                chosen = form.multiselect(f"{key} samples {condition}", condition, names, likely)
                assigned.append((condition, tuple(chosen)))
        sizes = (f"{condition} ({len(chosen)})" for condition, chosen in assigned)
        form.show(Text(f"Samples in each: {listing(sizes, _MOST_GROUPS_BY_HAND)}.", "note"))
    asked = [f"{key} groups", *(f"{key} samples {condition}" for condition in conditions)]
    if assigned and not any(map(form.answered, asked)):
        return ()
    return tuple(assigned) or None


def _pairs(form: Form, studies: list[Study]) -> tuple[list[Study], tuple[str, ...]]:
    labels = [sorted(set(samples.describe(study, form.load).conditions)) for study in studies]
    for study, own in zip(studies, labels, strict=True):
        if len(own) > MAX_CONDITIONS:
            raise InputError(
                f"{study.matrix.name} has {len(own):,} conditions; the limit is {MAX_CONDITIONS}. "
                "Choose another column as its condition."
            )
    first = labels[0]
    by_name = [name for name in first if all(namesake(name, own) for own in labels[1:])]
    form.show(
        Text(
            f"{len(by_name)} of study A's {count(len(first), 'condition')} pair by name"
            + (f": {listing(by_name, 12)}." if by_name else ".")
        )
    )
    hint = "Leave it empty to compare all that are paired."
    chosen = form.multiselect("conditions", "Compare only these", first, hint=hint)
    paired = [studies[0]]
    for n, (study, own) in enumerate(zip(studies[1:], labels[1:], strict=True), 1):
        lone = [name for name in first if not namesake(name, own)]
        free = [name for name in own if not namesake(name, first)]
        by_hand = _partners(form, n, lone, own) if free else []
        if form.switch(f"{letter(n)} repair", f"Change the pairs of A and {letter(n)}"):
            by_hand += _partners(form, n, [x for x in first if x not in lone or not free], own)
        paired.append(study.model_copy(update={"paired": tuple(by_hand)}))
    return paired, tuple(chosen)


def _partners(form: Form, n: int, names: Sequence[str], own: list[str]) -> list[tuple[str, str]]:
    pairs = []
    for name in names:
        label, usual = f"Study {letter(n)}'s name for {name}", namesake(name, own)
        partner = form.select(f"{letter(n)} partner {name}", label, own, usual, clearable=not usual)
        pairs += [(name, partner)] if partner and partner != usual else []
    return pairs


def _pathways(form: Form, matrices: list[Source]) -> Pathways | None:
    wanted: dict[str, Any] = {}
    match form.toggle("way", "Which pathways", _WAYS, "collections"):
        case "collections":
            wanted["collections"] = form.multiselect(
                "collections", "Collections", _COLLECTIONS, ["hallmark"]
            )
        case "pick" if matrices:
            offered = form.workspace.preview(
                Coverage(
                    matrices=tuple(matrices), mapping=form.peek_file("mapping", "mapping table")
                )
            )
            labels = {key: label for own in offered.values() for key, label in own.items()}
            hint = (
                f"Type to search {len(labels):,} pathways. Each shows how many of its genes the "
                "studies share."
            )
            wanted["picked"] = picked = form.multiselect("picked", "Pathways", labels, hint=hint)
            wanted["collections"] = [key for key, own in offered.items() if own.keys() & picked]
        case "pick":
            form.show(
                Text(
                    "Complete the studies first, so that each pathway can show its coverage.",
                    "note",
                )
            )
        case "file":
            hint = "GMT, GMX, or a table with a set and a gene in each row."
            wanted["file"] = form.file("sets", "Gene sets", "gene sets", hint=hint)
        case "paste":
            text = form.text(
                "genes",
                "Genes",
                hint="Symbols, Entrez or Ensembl ids, on lines or between commas.",
                rows=4,
            )
            wanted["genes"] = split_genes(text)
        case "all":
            form.show(
                Text(
                    "One network of every gene that the studies share. Its estimate takes "
                    "seconds; resampling 10,000 genes takes a quarter of an hour.",
                    "note",
                )
            )
            wanted["all_genes"] = True
    with form.fold("Size limits"):
        smallest = form.number("smallest", "Fewest shared genes", 10, min=5)
        largest = form.number("largest", "Most shared genes", 500, min=5)
    return Pathways(**wanted, smallest=smallest, largest=largest) if any(wanted.values()) else None


def _settings(form: Form, studies: int) -> dict[str, Any]:
    letters = [letter(n) for n in range(studies)]
    statistics = {str(key): text.capitalize() for key, text in STATISTICS.items()}
    hint = "Two columns: an identifier in your files, and the gene it stands for."
    return form.chance("More give finer p and intervals. 0 gives the estimates alone.") | {
        "statistic": form.select("statistic", "Compare networks by their", statistics, "edges")
        or "edges",
        "reference": letters.index(
            form.toggle("reference", "Reference study of benchmark λ", letters, "A")
        ),
        "edge_interval": form.switch(
            "edge_interval",
            "Add the paper's interval",
            hint="It resamples edges, and is too narrow.",
        ),
        "mapping": form.file(
            "mapping", "Mapping table, for probes or other species", "mapping table", hint=hint
        ),
    }
