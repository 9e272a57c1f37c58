"""How far an xlsx worksheet reaches, found without holding it.

calamine takes 32 bytes for every cell of the rectangle, empty or not, before it can be asked.
"""

import re
from typing import IO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

_DECLARED = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)><(?!/)')
_CHUNK_BYTES, _TAG_BYTES = 2**20, 200


def spans_more(file: IO[bytes], title: str, cells: int, sparse_cells: int) -> bool:
    """From A1 to its last filled row and column. False for workbooks of other formats.

    Past `sparse_cells`, it may span a cell for each byte of its XML. A filled one takes 30.
    """
    try:
        archive = ZipFile(file)
        part = archive.getinfo(_part(archive, title))
    except BadZipFile, KeyError:
        return False
    cells = min(cells, max(sparse_cells, part.file_size))
    with archive.open(part) as sheet:
        text, rows, columns = sheet.read(_CHUNK_BYTES), 0, 0
        # The declared size can only clear a worksheet, since it counts cells that are just styled.
        size = _DECLARED.search(text) if part.file_size > _CHUNK_BYTES else None
        if size and _column(size[1]) * int(size[2]) <= cells:
            return False
        while text and rows * columns <= cells:
            if found := _FILLED.findall(text):
                columns = max(columns, *map(_column, {letters for letters, _ in found}))
                rows = max(rows, int(found[-1][1]))
            more = sheet.read(_CHUNK_BYTES)
            text = more and text[-_TAG_BYTES:] + more
    return rows * columns > cells


def _part(archive: ZipFile, title: str) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(name))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    ids = {
        sheet.get("name"): value
        for sheet in book.iterfind("{*}sheets/*")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    target = {link.get("Id"): link.get("Target", "") for link in links}[ids[title]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
