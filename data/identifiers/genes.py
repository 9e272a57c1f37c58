"""The bundled gene tables, as look-ups from an upper-case spelling to official human symbols."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

FOLDER = Path(__file__).parents[1] / "bundle" / "gene_ids"
EITHER = " or "  # joins the symbols of a spelling that names several genes


@cache
def symbols() -> dict[str, str]:
    return {symbol.upper(): symbol for symbol in _human()["symbol"].to_pylist()}


@cache
def aliases() -> dict[str, str]:
    return _human_lookup("aliases")


@cache
def human_accessions(column: str) -> dict[str, str]:
    """By "entrez" or "ensembl" id."""
    lookup = _human_lookup(column)
    return lookup | _likeliest_owners(lookup) if column == "ensembl" else lookup


def _likeliest_owners(lookup: dict[str, str]) -> dict[str, str]:
    """NCBI gives a gene's Ensembl id also to records that overlap it, such as its antisense RNA.

    Copies of a gene that nothing here tells apart stay ambiguous.
    """
    shared = {key: target.split(EITHER) for key, target in lookup.items() if EITHER in target}
    rivals = pa.array({symbol for symbols in shared.values() for symbol in symbols}, pa.string())
    records = _human().filter(pc.is_in(_human()["symbol"], rivals)).to_pylist()
    facts = {record["symbol"]: record for record in records}
    pairs = _mouse().filter(pc.is_in(_mouse()["human_symbol"], rivals)).to_pylist()
    confirmed = {(pair["human_symbol"], pair["human_ensembl"]) for pair in pairs}

    def claim(symbol: str, key: str) -> tuple[bool, ...]:
        gene = facts[symbol]
        return (
            gene["type"] == "protein-coding",
            not symbol.startswith("LOC"),
            not any(word in gene["name"] for word in ("readthrough", "hybrid")),
            (symbol, key) in confirmed,
            gene["ensembl"] == key,  # it has no other id
        )

    best = {key: max(claim(symbol, key) for symbol in own) for key, own in shared.items()}
    return {
        key: EITHER.join(symbol for symbol in own if claim(symbol, key) == best[key])
        for key, own in shared.items()
    }


@cache
def orthologs(column: str) -> dict[str, str]:
    """By mouse "symbol", "entrez" or "ensembl" id."""
    table, partner = _mouse(), _partners()
    rows = zip(table[column].to_pylist(), table["symbol"].to_pylist(), strict=True)
    return gather((key.upper(), partner[symbol]) for key, symbol in rows)


@cache
def _partners() -> dict[str, str]:
    """Mouse symbol -> human symbol where each is the other's namesake or best-supported ortholog.

    The remaining members of a gene family keep their own names, so that two mouse studies never
    compare one paralog with another.
    """
    table = _mouse()
    fields = (table[name].to_pylist() for name in ("symbol", "human_symbol", "support_n"))
    pairs = sorted(
        (mouse.upper() != human.upper(), -int(support), mouse, human)
        for mouse, human, support in zip(*fields, strict=True)
    )
    best_mouse: dict[str, str] = {}
    best_human: dict[str, str] = {}
    for _, _, mouse, human in pairs:
        best_mouse.setdefault(human, mouse)
        best_human.setdefault(mouse, human)
    return {
        mouse: human if best_mouse[human] == mouse else mouse for mouse, human in best_human.items()
    }


@cache
def mouse_symbols() -> frozenset[str]:
    return frozenset(symbol.upper() for symbol in _mouse()["symbol"].to_pylist())


def gather(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A look-up in which a key with several targets gives them all, joined by EITHER."""
    lookup: dict[str, str] = {}
    for key, target in pairs:
        if key and (known := lookup.setdefault(key, target)) != target:
            lookup[key] = EITHER.join(sorted({target, *known.split(EITHER)}))
    return lookup


def _human_lookup(column: str) -> dict[str, str]:
    table = _human()
    rows = zip(table[column].to_pylist(), table["symbol"].to_pylist(), strict=True)
    return gather((key, symbol) for keys, symbol in rows if keys for key in keys.upper().split("|"))


@cache
def _human() -> pa.Table:
    return _load("human_genes", "symbol", "entrez", "ensembl", "aliases", "type", "name")


@cache
def _mouse() -> pa.Table:
    columns = "symbol", "entrez", "ensembl", "human_symbol", "human_ensembl", "support_n"
    return _load("mouse_genes_orthologs", *columns)


def _load(name: str, *columns: str) -> pa.Table:
    return csv.read_csv(
        FOLDER / f"{name}.tsv.gz",
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(
            include_columns=columns, column_types=dict.fromkeys(columns, pa.string())
        ),
    )
