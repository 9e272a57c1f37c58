"""How each tool lays out its tables, as data. measures.py and frames.py apply it.

A column is given by a template. Letter case and punctuation do not count, since R and spreadsheets
change them. "{}" is a sample's name, "*" any text, "#" a number, "[#]" a number in brackets or
nothing, and "|" parts alternatives.
"""

from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Frame:
    """Where the table lies in a file that holds more. Rows are given by their first cell."""

    marks: tuple[str, ...]  # rows near the top, by which the file is known
    header: str  # the rows that describe the columns; "" for those that begin with an empty cell
    names: str  # of those, the one that names the measured columns
    opens: str | None = None  # the line above the header
    closes: str | None = None  # the line below the last row, which must come if `opens` does
    key: tuple[str, str] | None = None  # a row, and what it has over the measured columns alone
    samples_in_rows: bool = True
    sample_lines: str | None = None  # rows of subject, sample, "a:b | c:d" and "e=f; g=h"


@dataclass(frozen=True)
class Tool:
    name: str
    marks: tuple[str, ...] = ()  # columns that it always has
    measures: dict[str, str] = field(default_factory=dict)  # the best first
    annotations: str = ""  # columns that are no measurements, whatever they look like
    totals: str = ""  # columns that are a measure only where it has no others
    identifiers: str = ""  # the first of these that it has names the rows
    identifiers_for: dict[str, str] = field(default_factory=dict)  # for some measures, others
    groups: tuple[str, ...] = ()  # in a long table, the columns that name the sample or the list
    joined_by: str = ", "
    key: str = ""  # in a long table, what tells apart features of one name
    flags: dict[str, str] = field(default_factory=dict)  # column: cells of rows to leave out
    kind: Literal["matrix", "ranked list"] = "matrix"
    zero_is_missing: bool = False  # but not in a measure that is a count
    keeps_titles: bool = False  # samples are called as their columns are
    repeats_samples: bool = False  # as controls are on each plate
    header: tuple[str, ...] = ()  # for a file with none, whose first row is `marks`
    strands: tuple[str, str] | None = None  # two measures, of which one may hold nearly all reads
    frame: Frame | None = None


def _named(*measures: str, at: str = "%s") -> dict[str, str]:
    return {measure: at.replace("%s", measure) for measure in measures}


_MAXQUANT = Tool(
    "MaxQuant",
    marks=("Protein IDs|Majority protein IDs|Leading razor protein|Leading proteins",),
    measures=_named(
        *("LFQ intensity", "Reporter intensity corrected", "Intensity", "Reporter intensity"),
        *("iBAQ", "MS/MS count"),
        at="%s {}",
    ),
    annotations="iBAQ peptides|Reporter intensity count *|*___#",
    totals="Reporter intensity corrected #|Reporter intensity #",
    zero_is_missing=True,
    keeps_titles=True,
)
_RATIOS = [f"Ratio {pair}{end}" for end in (" normalized", "") for pair in ("H/L", "M/L", "H/M")]
_CHANNELS = [f"{measure} {label}" for measure in ("Intensity", "iBAQ") for label in "LMH"]
_FRAGPIPE = (
    *("MaxLFQ Intensity", "MaxLFQ Razor Intensity", "MaxLFQ Unique Intensity"),
    *("MaxLFQ Total Intensity", "Intensity", "Razor Intensity", "Unique Intensity"),
    *("Total Intensity", "Spectral Count", "Razor Spectral Count", "Unique Spectral Count"),
    "Total Spectral Count",
)
_SPECTRONAUT = (
    *("PG.Quantity", "PG.MS2Quantity", "PG.MS1Quantity", "PG.Log2Quantity", "PG.IBAQ"),
    *("PEP.Quantity", "EG.TotalQuantity (Settings)"),
)
_SPECTRONAUT_PIVOT = Tool(
    "Spectronaut",
    marks=("PG.*|PEP.*|EG.*",),
    measures=_named(*_SPECTRONAUT, at="[#] {}.%s"),
    identifiers="PG.ProteinGroups|PG.ProteinAccessions|PG.Genes",
    identifiers_for={
        "PEP.Quantity": "PEP.GroupingKey|PEP.StrippedSequence",
        "EG.TotalQuantity (Settings)": "EG.PrecursorId|EG.ModifiedSequence",
    },
    flags={"EG.IsDecoy": "True"},
    zero_is_missing=True,
)
_UNITS = {"TPM": "TPM", "counts": "NumReads|est_counts|expected_count", "FPKM": "FPKM"}
_OLINK_ROWS = (
    "LOD|Max LOD|Plate LOD|Missing Data freq.|Normalization|Assay warning|LLOQ|ULOQ"
    "|Lowest quantifiable level"
)

TOOLS = (
    replace(
        _MAXQUANT,
        marks=(*_MAXQUANT.marks, "Ratio H/L*"),
        measures=_named(*_RATIOS, *_MAXQUANT.measures, *_CHANNELS, at="%s {}|%s"),
        annotations="iBAQ peptides|Ratio * count*|Ratio * variability*|Ratio * type*|*___#",
    ),
    _MAXQUANT,
    Tool(
        "FragPipe",  # the combined_….tsv files
        marks=("Protein ID", "Protein|Entry Name|Protein Probability"),
        measures=_named(*_FRAGPIPE, at="{} %s"),
        annotations="Combined * Count|Combined * Peptides|Summarized *|" + "|".join(_FRAGPIPE),
        identifiers="Index|Modified Sequence|Peptide Sequence|Sequence|Protein",
        flags={"Protein": "contam_*|rev_*"},
        zero_is_missing=True,
    ),
    Tool(
        "FragPipe",  # protein.tsv: one experiment, or its TMT channels
        marks=("Protein ID", "Top Peptide Probability", "Razor Intensity"),
        measures=_named(*_FRAGPIPE[5:]),
        annotations="Group|*Length|*Coverage|* Probability|* Qvalue|* Peptides|* Modifications"
        "|Indistinguishable Proteins|Is *",
        identifiers="Protein",
        flags={"Protein": "contam_*|rev_*"},
        zero_is_missing=True,
    ),
    Tool(
        "TMT-Integrator",
        marks=("ReferenceIntensity", "Index"),
        annotations="NumberPSM|MaxPepProb|ReferenceIntensity|Start|End|Spectrum Number",
        identifiers="Index",
    ),
    replace(
        _SPECTRONAUT_PIVOT,
        marks=("R.FileName|R.Label",),
        measures=_named(*_SPECTRONAUT),
        groups=("R.FileName|R.Label",),
    ),
    _SPECTRONAUT_PIVOT,
    Tool(
        "DIA-NN",  # the main report
        marks=("Protein.Group", "Run|File.Name"),
        measures=_named(
            *("PG.MaxLFQ", "PG.Normalised", "PG.Quantity", "Genes.MaxLFQ", "Genes.MaxLFQ.Unique"),
            *("Precursor.Normalised", "Precursor.Quantity"),
        ),
        identifiers="Protein.Group",
        identifiers_for=dict.fromkeys(("Genes.MaxLFQ", "Genes.MaxLFQ.Unique"), "Genes")
        | dict.fromkeys(("Precursor.Normalised", "Precursor.Quantity"), "Precursor.Id"),
        groups=("Run|File.Name",),
        flags={"Decoy": "1"},
        zero_is_missing=True,
    ),
    Tool(
        "DIA-NN",  # its matrices
        marks=("Protein.Group", "First.Protein.Description|Protein.Names|N.Sequences"),
        annotations="Protein.Ids|Protein.Names|Genes|First.Protein.Description|N.Sequences"
        "|N.Proteotypic.Sequences|Proteotypic|Precursor.Charge",
        identifiers="Precursor.Id|Protein.Group",
        zero_is_missing=True,
    ),
    Tool(
        "Proteome Discoverer",
        marks=("Accession",),
        measures=_named("Abundances (Normalized)", "Abundance", "Abundances (Scaled)", at="%s: {}"),
        annotations="Abundance Ratio*",
        identifiers="Accession",
    ),
    Tool(
        "MZmine",
        marks=("row ID|row m/z",),
        measures=_named("Peak area", "Peak height", at="{} filtered %s|{} %s"),
        identifiers="row ID|row m/z",
        zero_is_missing=True,
    ),
    Tool(
        "MZmine",  # from version 3
        marks=("datafile:*",),
        measures=_named("area", "height", at="datafile:{}:%s"),
        identifiers="id|mz",
        zero_is_missing=True,
    ),
    Tool(
        "Olink",
        marks=("OlinkID", "SampleID"),
        measures=_named("NPX", "PCNormalizedNPX", "ExtNPX", "Quantified_value", "Ct", "Count"),
        identifiers="Assay|OlinkID",
        key="OlinkID",
        groups=("SampleID",),
        flags={"AssayType": "*ctrl|* control"},
        repeats_samples=True,
    ),
    Tool(
        "Olink",
        measures={"NPX": ""},
        repeats_samples=True,
        frame=Frame(
            marks=("OlinkID", "Assay"),
            header=f"Panel|Assay|Uniprot ID|Gene ID|OlinkID|Unit|{_OLINK_ROWS}",
            names="Assay",
            key=("OlinkID", "OID*"),
            closes=_OLINK_ROWS,
        ),
    ),
    Tool(
        "SomaScan",
        measures={"RFU": ""},
        identifiers="SampleId|SampleUniqueID|ExtIdentifier",
        repeats_samples=True,
        frame=Frame(marks=("^HEADER|^COL_DATA",), opens="^TABLE_BEGIN", header="", names="SeqId"),
    ),
    Tool(
        "mwTab",
        measures={"measurements": ""},
        repeats_samples=True,
        frame=Frame(
            marks=("METABOLOMICS WORKBENCH*|SUBJECT_SAMPLE_FACTORS|MS_METABOLITE_DATA_START",),
            opens="MS_METABOLITE_DATA_START|NMR_METABOLITE_DATA_START|NMR_BINNED_DATA_START",
            closes="*_DATA_END",
            header="Samples|Bin range*|Metabolite name|Factors",
            names="Samples|Bin range*|Metabolite name",
            samples_in_rows=False,
            sample_lines="SUBJECT_SAMPLE_FACTORS",
        ),
    ),
    Tool(
        "featureCounts",
        marks=("Geneid", "Chr", "Strand", "Length"),
        measures={"counts": "{}.bam|{}.sam|{}.cram"},
        keeps_titles=True,
    ),
    Tool(
        "featureCounts",  # with its samples renamed
        marks=("Geneid", "Chr", "Strand", "Length"),
        annotations="level|tag|tsl",
    ),
    Tool(
        "STAR",
        marks=("N_unmapped",),
        header=("gene", "unstranded", "forward", "reverse"),
        measures=_named("unstranded", "forward", "reverse"),
        strands=("forward", "reverse"),
    ),
    Tool(
        "STAR",  # under a header that someone has added
        marks=("unstranded", "forward|fwd|sense", "reverse|rev|antisense"),
        measures={"unstranded": "unstranded", "forward": "forward|fwd|sense"}
        | {"reverse": "reverse|rev|antisense"},
        strands=("forward", "reverse"),
    ),
    Tool(
        "STAR",  # as the GDC publishes it
        marks=("stranded_first", "stranded_second"),
        measures=_named("unstranded", "stranded_first", "stranded_second")
        | {"TPM": "tpm_unstranded", "FPKM": "fpkm_unstranded", "FPKM-UQ": "fpkm_uq_unstranded"},
    ),
    Tool("Salmon", marks=("EffectiveLength", "NumReads"), measures=_UNITS),
    Tool("kallisto", marks=("target_id", "est_counts"), measures=_UNITS),
    Tool("RSEM", marks=("effective_length", "expected_count"), measures=_UNITS),
    Tool(
        "Cuffdiff",  # its fold change is of the second sample against the first
        marks=("test_id", "sample_1", "sample_2", "test_stat"),
        groups=("sample_2", "sample_1"),
        joined_by=" vs ",
        kind="ranked list",
    ),
    Tool(
        "Cuffdiff",
        marks=("tracking_id", "condition", "replicate"),
        measures={"FPKM": "FPKM", "counts": "raw_frags"},
        groups=("condition", "replicate"),
        joined_by="_",
    ),
    Tool(
        "Cufflinks",
        marks=("tracking_id",),
        measures={"FPKM": "{}_FPKM|FPKM", "counts": "{}_count"},
    ),
    Tool(
        "Cell Ranger",
        marks=(
            "Feature ID|Feature Name|Gene Name",
            "{} Log2 fold change",
            "{} Mean Counts|{} Mean UMI Counts|{} Average",
        ),
        measures={
            "Log2 fold change": "{} Log2 fold change",
            "Mean Counts": "{} Mean Counts|{} Mean UMI Counts|{} Average",
            "Adjusted p value": "{} Adjusted p value|{} P-Value",
        },
        kind="ranked list",
    ),
    Tool(
        "Seurat",
        marks=("pct.1|myAUC", "cluster"),
        identifiers="gene",
        groups=("cluster",),
        kind="ranked list",
    ),
    Tool(
        "scanpy",
        marks=("names", "scores", "group"),
        identifiers="names",
        groups=("group",),
        kind="ranked list",
    ),
)
# Any other table that gives every sample in several units.
UNITS = Tool(
    "several units",
    measures=_named("TPM", "FPKM", "RPKM", "CPM", at="%s|{} %s|%s {}")
    | {
        name: "|".join(f"{word}|{{}} {word}|{word} {{}}" for word in words.split("|"))
        for name, words in {
            "normalised counts": "normalized counts|normalised counts|normalized count|norm counts",
            "counts": "count|counts|read count|read counts|raw count|raw counts|expected count",
        }.items()
    },
)
