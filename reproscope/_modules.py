"""rs.modules."""

from typing import Any

from reproscope._result import Analysis, analyse, with_options
from reproscope.components.modules.command import specify
from reproscope.compute.modules.specification import Modules


@with_options(Modules)
def modules(reference: Any, test: Any = None, *, modules: Any, **options: Any) -> Analysis:
    """Are the co-expression modules of `reference` there in `test`?

    `tables["modules"]` has a row for each module and test: WGCNA's statistics, `z_summary` and
    `median_rank`, and a `verdict`. `p` is the share of random gene sets of the module's size that
    reach its mean of sign(r in the reference) · (r in the test), over its pairs of genes. A module
    with too few shared genes has NaN for all of these, and is "too small to tell".

    Args:
        reference: A matrix, genes × samples.
        test: A matrix or a list of them. None, with `split`.
        modules: Each gene's label, as a Series or dict by gene, or a list in the reference's row
            order; or a dict of gene lists; a file; or "hallmark", "reactome", "wikipathways" or
            "go_bp". Grey and 0 are no module.
        samples: A sample sheet. Like the next five, it is one value for all matrices, or a list
            with one for each.
        where: Only these samples, as in {"batch": [1, 2]} or "batch=1".
        donor: The column that says who gave each sample.
        cell_type: The column that single cells are summed by.
        scale: "auto", "logged", "unlogged" or "counts".
        cells: "auto", "sum" or "keep", for single cells.
        split: The sheet's column that makes `reference` several data sets.
        found_in: The value of that column whose samples are the reference.
        mapping: A table from your identifiers to genes.
    """
    return analyse(specify, reference, test, modules=modules, **options)
