import io
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

from reproscope.compute.jobs.settings import Settings
from reproscope.data import library
from reproscope.data.hashing import sha256_of
from reproscope.data.source import Source


def assert_same(one, other):
    assert type(one) is type(other)
    for field in fields(one):
        a, b = getattr(one, field.name), getattr(other, field.name)
        if isinstance(a, pd.DataFrame):
            pd.testing.assert_frame_equal(a, b, check_column_type=False, check_index_type=False)
        elif is_dataclass(a):
            assert_same(a, b)
        else:
            np.testing.assert_equal(a, b) if field.name != "preview" else None


def shelved(tmp_path, content, name="study.txt"):
    settings = Settings(tmp_path / "data")
    (tmp_path / "file").write_bytes(content)
    source = Source(sha256=sha256_of(tmp_path / "file"), name=name)
    settings.store().uploads.add_stream(io.BytesIO(content), source, len(content))
    return library.Library(settings.store().uploads, settings.cache()), source


@pytest.mark.parametrize(
    "content",
    [
        b"sample,group,TP53,MYC,EGFR\na,x,1,2,NA\nb,y,4,5,6\n",
        b"gene,log2FoldChange,pvalue\nTP53,Inf,0\nMYC,-2,NA\n",
        b"TP53\nMYC\nEGFR\n",
        b"sample,group\na,x\nb,\n",
        b"A\tna\tTP53\tMYC\tEGFR\nB\tna\tESR1\tPTEN\tMYC\n",
    ],
)
def test_a_file_of_any_kind_is_parsed_once(tmp_path, monkeypatch, content):
    shelf, source = shelved(tmp_path, content)
    first = shelf.load(source)
    monkeypatch.delattr(library, "read")
    assert_same(first, shelf.load(source))
