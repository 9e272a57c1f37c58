"""The Agreement form, and the answers that give a specification back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from reproscope.components.agreement.pathways_form import ask_pathways, pathway_answers
from reproscope.components.core import dataset_form
from reproscope.components.core.blocks import Text
from reproscope.components.core.form import Form
from reproscope.compute.agreement import samples
from reproscope.compute.agreement.conditions import namesake
from reproscope.compute.agreement.options import MAX_CONDITIONS, MAX_STUDIES
from reproscope.compute.agreement.specification import Agreement, Study, letter
from reproscope.data.dataset_source import Roles
from reproscope.data.errors import InputError
from reproscope.data.options import options_of
from reproscope.data.samples.names import conditions_from_names
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing

_MOST_GROUPS_BY_HAND = 30


def ask(form: Form) -> Agreement | None:
    number = form.peek("studies", 2, range(2, MAX_STUDIES + 1))
    studies: list[Study] = []
    for n in range(number):
        with form.step(f"Study {letter(n)}", half=True):
            if study := _study(form, letter(n), studies[0].roles.condition if studies else None):
                studies.append(study)
    ready, conditions, pathways = len(studies) == number, tuple[str, ...](), None
    if ready:
        with form.step("Conditions"):
            studies, conditions = _pairs(form, studies)
    with form.step("Pathways"):
        pathways = ask_pathways(form, studies if ready else [])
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
    found = pathway_answers(specification.pathways)
    found |= {"studies": len(specification.studies), "mapping": specification.mapping}
    for n, study in enumerate(specification.studies):
        own: dict[str, Any] = {name: getattr(study, name) for name in options_of(Study)}
        own |= {f"partner {label_key(first)}": partner for first, partner in study.paired}
        own |= {f"samples {condition}": names for condition, names in study.assigned}
        own |= {"groups": [condition for condition, _ in study.assigned]} if study.assigned else {}
        own |= {"repair": bool(study.paired)}
        found |= {f"{letter(n)} {name}": value for name, value in own.items()}
        found |= dataset_form.dataset_answers(letter(n), study)
    return found


def _study(form: Form, key: str, usual: str | None) -> Study | None:
    """`usual` is the first study's condition column, for a sheet that gives no guess."""
    source = dataset_form.ask_files(form, key, "Expression matrix")
    if source is None:
        return None
    with form.fold("Use only part of it"):
        source = dataset_form.ask_part(form, key, source)
    dataset, own = samples.dataset_of(source, form.load), dict[str, Any]()
    if dataset.has_sheet:
        if is_borrowed := "condition" not in dataset.roles and usual in dataset.facts:
            dataset = replace(dataset, roles=dataset.roles | {"condition": str(usual)})
        source = dataset_form.ask_roles(form, key, source, dataset, ["condition"])
        if (column := form.values[f"{key} condition"]) is None:
            form.show(Text("Choose the column that holds the conditions.", "warning"))
            return None
        if is_borrowed:
            source = source.model_copy(update={"roles": Roles(condition=column)})
        dataset = samples.dataset_of(source, form.load)
    elif (assigned := _by_hand(form, key, dataset.samples)) is None:
        return None
    else:
        own["assigned"] = assigned
    with form.fold("Correlation, covariates and scale"):
        own["correlation"] = form.option(Study, "correlation", f"{key} correlation")
        if dataset.has_sheet:
            columns = [
                c for c in dataset.sheet if c not in (dataset.key, dataset.roles["condition"])
            ]
            own["covariates"] = _choose(form, Study, "covariates", f"{key} covariates", columns)
        source = dataset_form.ask_roles(form, key, source, dataset, ["donor"])
        source = dataset_form.ask_scale(form, key, source, dataset)
    return Study(**dict(source) | own)


def _choose(form: Form, model: Any, name: str, key: str, among: list[str]) -> tuple[str, ...]:
    """A declared option whose choices come from the files."""
    option = options_of(model)[name]
    return tuple(form.multiselect(key, option.label, among, hint=option.hint))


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
                f"{study.name} has {len(own):,} conditions; the limit is {MAX_CONDITIONS}. "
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
    chosen = _choose(form, Agreement, "conditions", "conditions", first)
    paired = [studies[0]]
    for n, (study, own) in enumerate(zip(studies[1:], labels[1:], strict=True), 1):
        lone = [name for name in first if not namesake(name, own)]
        free = [name for name in own if not namesake(name, first)]
        by_hand = _partners(form, n, lone, own) if free else []
        if form.switch(f"{letter(n)} repair", f"Change the pairs of A and {letter(n)}"):
            by_hand += _partners(form, n, [x for x in first if x not in lone or not free], own)
        paired.append(study.model_copy(update={"paired": tuple(by_hand)}))
    return paired, chosen


def _partners(form: Form, n: int, names: Sequence[str], own: list[str]) -> list[tuple[str, str]]:
    pairs = []
    for name in names:
        label, usual = f"Study {letter(n)}'s name for {name}", namesake(name, own)
        partner = form.select(
            f"{letter(n)} partner {label_key(name)}", label, own, usual, clearable=not usual
        )
        pairs += [(name, partner)] if partner and partner != usual else []
    return pairs


def _settings(form: Form, studies: int) -> dict[str, Any]:
    settings = form.options(Agreement, "resamples", "seed", "statistic", "edge_interval")
    option = options_of(Agreement)["reference"]
    letters = dict(list(option.choices.items())[:studies])
    hint = "Two columns: an identifier in your files, and the gene it stands for."
    return settings | {
        "reference": form.toggle(option.name, option.label, letters, option.default, option.hint),
        "mapping": form.file(
            "mapping", "Mapping table, for probes or other species", "mapping table", hint=hint
        ),
    }
