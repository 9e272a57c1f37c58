"""TCGA's barcodes: TCGA-site-patient, then sample type and vial, portion, plate and centre."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

TISSUE = "tumour or normal"
_BARCODE = re.compile(
    r"(TCGA[-._][A-Z\d]{2}[-._][A-Z\d]{4})"
    r"(?:[-._](\d\d)([A-Z])?((?:[-._][A-Z\d]{2,4}){1,3})?)?(?![A-Z\d])",
    re.IGNORECASE,
)


class Barcode(NamedTuple):
    patient: str
    sample: str  # 01 to 09 are tumours, 10 to 19 normal tissue, and the rest controls
    vial: str
    aliquot: str

    @property
    def tissue(self) -> str:
        return self.sample and {"0": "tumour", "1": "normal"}.get(self.sample[0], "control")


def parse(name: str) -> Barcode | None:
    """Also as R writes it, with dots."""
    found = _BARCODE.match(name.strip())
    return found and Barcode(*(re.sub("[._]", "-", part).upper() for part in found.groups("")))


def match_barcodes(
    samples: Sequence[str], rows_of: Mapping[str, list[int]]
) -> dict[int, list[int]]:
    """Column -> the rows of the one name that agrees with it furthest, in all that both state."""
    of_patient = defaultdict(list)
    for name, rows in rows_of.items():
        if barcode := parse(name):
            of_patient[barcode.patient].append((barcode, rows))
    found = {}
    for column, own in enumerate(map(parse, samples) if of_patient else ()):
        agreeing = defaultdict(list)
        for other, rows in of_patient[own.patient] if own else ():
            stated = [a == b for a, b in zip(own or (), other, strict=True) if a and b]
            if all(stated):
                agreeing[len(stated)].append(rows)
        if agreeing and len(best := agreeing[max(agreeing)]) == 1:
            found[column] = best[0]
    return found
