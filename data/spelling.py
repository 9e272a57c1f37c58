"""How people spell names and missing values."""

import re
import unicodedata
from functools import lru_cache

# "None" and "-" are absent: they are real labels, such as an untreated group or a negative test.
MISSING_LABELS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "missing", "?", "."}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "\\n", "--"}
)
MISSING_NUMBERS = (
    MISSING_LABELS
    | {"none", "-", "–", "—", "n.a", "-nan", "filtered", "#nv", "unknown"}
    | {"nd", "n.d.", "n.d", "n/d", "nq", "blq", "bloq", "bdl", "<lod", "< lod", "<loq", "< loq"}
    | {"no data", "<lloq", "< lloq", ">uloq", "> uloq"}
)


def label_key(text: str) -> str:
    """The same for labels that differ only in case or spacing. ER+ and ER- stay apart."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(4096)
def name_key(text: str) -> str:
    """Letters and digits alone, so that `adj.P.Val` and `Adj p-val` are one column name."""
    return re.sub(r"[\W_]+", "", label_key(text))


def loose_key(text: str) -> str:
    """The same for lymph.node and Lymph node, but not for CD4- and CD4, nor for 1.5 and 15."""
    return label_key(re.sub(r"(?<=[^\W\d])[-_.](?=\w)|(?<=\w)[-_.](?=[^\W\d])", "", text))
