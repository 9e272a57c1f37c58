import json

import numpy as np
import pandas as pd

from reproscope.data.notes import Note, note, sentences


def test_counts_and_lists_are_worded():
    left_out = note("samples", "{names:#sample} left out ({names:&2}).", names=["a", "b", "c"])
    assert str(left_out.about("x.csv")) == "x.csv: 3 samples left out (a, b and 1 more)."
    assert (
        str(note("values", "{n:#match/matches}, {m:#row}", n=1200, m=1)) == "1,200 matches, 1 row"
    )


def test_braces_in_users_text_stay_text():
    assert str(note("ranking", "Ranked by {column}.", column="{0.x}")) == "Ranked by {0.x}."


def test_a_note_comes_back_equal_from_json():
    made = note("scale", "{n} {names:&}", caution=True, n=np.int64(3), names=pd.Index(["a", "b"]))
    back = Note.from_json(json.loads(json.dumps(made.to_json())))
    assert back == made
    assert sentences([made, back]) == ["3 a and b"]
