"""ReproScope: what reproduces across omics studies, platforms and sessions."""

from pathlib import Path

# In a checkout, data/, compute/, components/ and assets/ lie beside this folder. The links to them
# in here are for type checkers and editors; git makes none on Windows.
if not Path(__file__).with_name("data").is_dir() or Path(__file__).with_name("data").is_symlink():
    __path__.insert(0, str(Path(__file__).parents[1]))
