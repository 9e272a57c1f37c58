"""What the field's usual column names mean. `names_…` match a whole `name_key`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from reproscope.data.reading.refusal import Unreadable
from reproscope.data.spelling import label_key, name_key
from reproscope.data.wording import listing, shorten


def _named(*patterns: str) -> Callable[[str], bool]:
    pattern = re.compile("|".join(patterns))
    return lambda name: bool(pattern.fullmatch(name_key(name)))


def _mentioning(*patterns: str) -> Callable[[str], bool]:
    """For words within a longer name, such as KO_vs_WT.pValue. A "." is an optional break."""
    pattern = re.compile(rf"(?<!\S)(?:{'|'.join(patterns).replace('.', ' ?')})(?!\S)")
    return lambda name: bool(pattern.search(_words(name)))


@lru_cache(4096)
def _words(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower().strip()


_ALSO_SAMPLES = {"b", "f", "p", "fc", "se", "lr", "beta", "gc", "rt", "sd", "start", "end", "stop"}
_ID = "(?:s|ids?|names?|identifier|symbols?|accession|number|no)?"
names_features = _named(
    f"(?:gene|probe|probeset|protein|transcript|feature|metabolite|compound|peptide|mirna|otu){_ID}",
    f"(?:hugo|hgnc|mgi|ensembl|entrez|ncbi|uniprot|refseq|externalgene|tracking|target)(?:gene)?{_ID}",
    "symbol|idref|mz|mass|wavelength(?:nm)?|wavenumber|ppm|ensemblgeneidversion",
)
names_samples = _named(
    f"(?:sample|measurement|specimen|library|run|array|barcode|file){_ID}", "geoaccession|gsm"
)
names_subjects = _named(f"(?:patient|subject|donor|individual|participant|animal|cellline){_ID}")
names_rows = _named("|id|ids|name|names|identifier|rownames?|accession|unnamed0")
counts_rows = _named("|x|no|nr|n|index|row|rownumber|rank|unnamed0|column1")
names_groups = _named(
    "condition|group|class|label|treatment|phenotype|subtype|tissue|region|genotype|session",
    "batch|diagnosis|disease|status|celltype|cohort|sex|gender|sampletype|samplegroup",
)
names_covariates = _named(
    "age(?:years?|at.*)?|bmi|weight|height|rin|pmi|ph|dose|time|timepoint|day|replicate|rep|stage",
    "grade|lane|plate|(?:run|injection)?order|libsize|normfactors|sizefactor",
)
names_batches = _named(
    "(?:.*batch|session|cohort|study|site|cent(?:er|re)|lab|plate|lane|flowcell|chip|slide)"
    "(?:id|no|nr|number)?"
)
describes_features = _named(
    "chr|chrom|chromosome(?:name)?|seqnames?|(?:gene|tx)?(?:start|end|stop)(?:position|bp)?|strand",
    "(?:gene|transcript|exon|effective|eff)?length(?:bp|kb)?|width|gc(?:content|percent)?|position",
    "description|(?:gene)?(?:bio)?type|gweight|rt|rtmin|retention(?:time|index)(?:min)?|charge",
    "row(?:id|mz|retentiontime)|(?:mz|rt)(?:min|max|med)|npeaks|pubchem(?:c?id)?|taxid|locus",
)
names_summary = _named("(?:grand|row|column|col)?(?:totals?|sums?|means?|average|median)|sd|stdev")
names_sets = _named(f"(?:set|geneset|gs|pathway|term|go|goterm|signature|module|source){_ID}")
names_colours = _named("(?:module|merged|dynamic|unmerged)?colou?rs?|nodeattr.*")
names_modules = _named(
    "(?:dynamic|merged)?(?:mods|modules?)(?:labels?|id|number)?|clusters?(?:id)?"
)
names_signed_statistic = _named(
    "(?:test)?stat|t|tstat|tvalue|tstatistic|statistic|waldstat|z|zscore|scores?"
)
names_fold_change = _named(
    "(?:avg|mean)?(?:(?:log2?|ln)(?:fc|foldchanges?|ratio)|lfc)|foldchange|fc|beta"
)
names_p_value = _named("p|pvals?|pvalues?")
names_adjusted_p = _named("padj|fdr|adjp(?:val|value)?|pvals?adj|qval(?:ue)?|adjustedpvalue")
names_other_result = _named("basemean[ab]?|aveexpr|logcpm|lfcse|se|b|f|lr|pct[12]|rank")
names_amounts = _named(
    "(?:log(?:2|10)?|norm|normali[sz]ed|raw|read|peak){0,2}(?:values?|expr(?:ession)?|counts?|n?tpm|cpm"
    "|[fr]pkm|intensity|intensities|abundance|quantity|area|signal|conc(?:entration)?|level|freq)"
)
names_parts = _named(
    "(?:seurat)?clusters?(?:id)?|contrast|comparison|coef(?:ficient)?|variable|name|key|var2",
    "drug|time(?:point)?|day|rep(?:licate)?",
)
mentions_genes = _mentioning(
    "(?:entrez.)?gene.(?:s|symbols?|names?|ids?)?|symbols?|hgnc|ensembl|entrez.(?:id)?"
)
_mentions_proteins = _mentioning(
    "uni.prot|accessions?|protein.(?:ids?|groups?)|feature.name|olink.id|target"
)
_mentions_prose = _mentioning(
    "title|desc(?:ription)?|(?:bio)?type|full|ontology|version|length|counts?|mapped|of"
)
mentions_p_value = _mentioning(
    "p.val(?:ue)?s?|p.adj(?:ust(?:ed)?)?|adj.p|fdr|q.val(?:ue)?|log.10.p"
)
mentions_fold_change = _mentioning("log.2?.(?:fc|ratio)|(?:log.2?.)?fold.changes?|lfc|difference")
mentions_id = _mentioning(r"(?:gene|probe|tax|eg)?id\d?|identifier")
mentions_summary = _mentioning("mean|avg|average|median|st.d.ev|stdev|variance")
mentions_annotation = _mentioning(
    "(?<!full )length|(?:gene|tx|transcript|exon|eff).(?:len|size)|entrez(?:.gene)?(?:.id)?|eg.id",
    "gc.(?:content|percent)|k.da|coverage|calc.p.i|peptides|psms|aas|sequences|chromosome",
    "description|(?:gene|transcript|exon|protein).version|exon.number|support.level",
)


def names_identifiers(name: str) -> bool:
    return any(test(name) for test in (names_features, names_samples, names_subjects, names_rows))


def names_other_ids(name: str) -> bool:
    """A column that names genes or proteins, and does not just describe them."""
    return (mentions_genes(name) or _mentions_proteins(name)) and not _mentions_prose(name)


def names_result(name: str) -> bool:
    """A column of a test's results. Not FC, P or beta alone: samples have those names too."""
    tests = (names_fold_change, names_p_value, names_adjusted_p, names_other_result)
    usual = name_key(name) not in _ALSO_SAMPLES and any(test(name) for test in tests)
    return usual or mentions_p_value(name)


def names_annotation(name: str) -> bool:
    tests = (describes_features, names_features, names_summary)
    if any(test(name) for test in tests) or name in ("id", "Id", "ID", "len"):
        return True
    return not name[-1:].isdigit() and mentions_annotation(name)  # low_coverage_2 is a sample


def could_be_sample(name: str) -> bool:
    return name_key(name) in _ALSO_SAMPLES


def is_word_among_codes(name: str, others: Sequence[str]) -> bool:
    """Whether a name is as unlike the others as a title is among symbols or accessions."""
    if len(others) < 5 or re.search(r"\d", name) or name == name.upper():
        return False
    return all(re.search(r"\d", other) or other == other.upper() for other in others)


def shape(name: str) -> str:
    """The same for ctrl_1 and ctrl_12."""
    return re.sub(r"\d+", "0", name)


def choose(names: Sequence[str], wanted: str, option: str, file: str) -> int:
    """The position of the name that an option asks for, in any letter case."""
    for key in (str, label_key):
        keys = [key(name) for name in names]
        if key(wanted) in keys:
            return keys.index(key(wanted))
    raise Unreadable(
        f"{file} has nothing called {shorten(wanted)}. Set {option} to one of: "
        f"{listing(names, 20)}.",
        remedies=[option],
    )
