"""The list of readers, and the choice of one for a file."""

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.archives import is_archive
from curatorium.imports.readers import delimited, json_records, limits, workbook, xml_records
from curatorium.imports.readers.sources import Source
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.records import Reading

# The first that accepts a file reads it. Binary formats come before text, and CSV takes what is left.
READERS = (workbook.READER, xml_records.READER, json_records.READER, delimited.READER)

_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": Message(
        "it is an old or password-protected Excel workbook. Save it as XLSX or CSV."
    ),
    b"%PDF-": Message("it is a PDF. Export the table behind it as CSV or XLSX."),
    b"SQLite format": Message("it is a database. Export its table of objects as CSV."),
    b"PAR1\x15": Message("it is a Parquet file. Export it as CSV or JSON Lines."),
    b"{\\rtf": Message("it is a word processor’s document. Save the table as CSV or XLSX."),
    b"\x1f\x8b": Message("it is compressed with gzip. Unpack it first."),
    b"Rar!\x1a": Message("it is a RAR archive. Use zip, or unpack it first."),
    b"7z\xbc\xaf": Message("it is a 7-Zip archive. Use zip, or unpack it first."),
    b"version https://git-lfs": Message(
        "it is a Git LFS pointer, not the data itself. Download the real file."
    ),
}


def read_file(source: Source, column_map: ColumnMap) -> Reading:
    if source.path.stat().st_size > limits.FILE_BYTES:
        raise Refused(
            Message(
                "it is larger than the limit of %(most)s GB. Import it in parts.",
                most=limits.FILE_BYTES // 1024**3,
            )
        )
    if is_archive(source.path):
        raise Refused(Message("it is an archive. Unpack it, and import the folder."))
    for start, what in _OTHER_FILES.items():
        if source.head.startswith(start):
            raise Refused(what)
    return next(reader for reader in READERS if reader.accepts(source)).read(source, column_map)
