import pandas as pd
import pytest

from reproscope.compute.rankings.specification import RankedFile, Rankings


@pytest.fixture
def compare(files):
    """Runs an analysis of files: each a path, or a name with a table or text, and maybe options."""

    def source(given, kind=None):
        if not isinstance(given, tuple):
            return files.add(given, kind)
        name, content = given[:2]
        is_table = isinstance(content, pd.DataFrame)
        return files.write(name, content.rename_axis("id") if is_table else content, kind)

    def file(given):
        options = dict(given[-1]) if isinstance(given, tuple) and type(given[-1]) is dict else {}
        given = given[0] if options and len(given) == 2 else given
        if "samples" in options:
            options["samples"] = source(options["samples"], "sample sheet")
            options["replicates"] = "by sheet"
        return RankedFile(source=source(given), **options)

    def run(a, b=(), resamples=0, workers=2, **options):
        a, b = tuple(map(file, a)), tuple(map(file, b))
        return files.run(Rankings(a=a, b=b, resamples=resamples, **options), workers=workers)

    return run
