"""The largest inputs that are read. Each lies well above what studies bring."""

from reproscope.data.errors import InputError

MAX_UPLOAD_BYTES = 4 * 2**30
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_EXPANSION = 2_000  # times, past 32 MiB; gzip cannot pass 1,032
MAX_MEMBERS = 100_000  # files in an archive
MAX_R_BYTES = 2**30  # unpacked; R objects are held in memory whole
MAX_WORKBOOK_BYTES = 512 * 2**20  # unpacked; a worksheet has to be held in memory whole
MAX_WORKSHEET_CELLS = 20_000_000
MAX_SPARSE_CELLS = 2_000_000  # that a worksheet or a long table may span if it is nearly empty
MAX_CELLS = 1_000_000_000  # numbers in a matrix, which go to disk
MAX_HELD_NUMBERS = 100_000_000  # from a long table or an archive, which stay in memory
MAX_TEXT_CELLS = 10_000_000  # in a sheet, a ranked list or gene sets, which stay in memory
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000_000
MAX_SETS = 200_000
MAX_LINE_CHARACTERS = 32_000_000
MAX_QUOTED_CHARACTERS = 1_000_000
MAX_IDENTIFIER_CHARACTERS = 200_000_000  # of all rows together
MAX_PARQUET_CHARACTERS = 200_000_000  # in all its columns of text, once unpacked
MAX_COMMENTS = 50_000  # lines above the table


def check(amount: int, limit: int, what: str, name: str) -> None:
    if amount > limit:
        raise InputError(
            f"{name} has more than {limit:,} {what}, the most that can be read. "
            "Keep only the part that you need, or split the file."
        )
