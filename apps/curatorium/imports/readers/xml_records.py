"""Finds the LIDO records in an XML file, bare or inside an OAI-PMH reply."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from curatorium.core.errors import Refused
from curatorium.imports.readers.decoding import Encoding, mended
from curatorium.imports.readers.lido import lido_record
from curatorium.imports.readers.values import checked
from curatorium.imports.readers.xml_stream import XmlStream
from curatorium.imports.records import Record, Rejected

_DECLARED = re.compile(r"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_MORE_PAGES = "This is one page of an OAI-PMH harvest, and the server has more."
_OTHER_ROOTS = {
    "html": "a web page",
    "OAI-PMH": "an OAI-PMH reply without LIDO. Ask the server for records with metadataPrefix=lido",
    "Workbook": "an XML spreadsheet. Save it as XLSX or CSV",
}


def xml_records(path: Path, encoding: Encoding, warnings: list[str]) -> Iterator[Record | Rejected]:
    """Raises Refused where the rest of the file cannot be read."""
    # OAI-PMH's <request> can echo an API key, so nothing outside these elements is ever kept.
    stream, count = XmlStream(("lido", "error", "resumptionToken")), 0
    try:
        for line, element in stream.read(_blocks(path, encoding, warnings)):
            if element.tag == "lido":
                count += 1
                yield checked(lido_record(f"line {line}", element))
            elif stream.root == "OAI-PMH" and element.tag == "error":
                code = element.get("code", "")[:60]
                raise Refused(f"it is an OAI-PMH error message ({code}), and holds no object records.")
            elif element.tag == "resumptionToken" and element.text and _MORE_PAGES not in warnings:
                warnings.append(_MORE_PAGES)
    except Refused:
        if stream.root.lower() != "html":
            raise
    if not count:
        root = "html" if stream.root.lower() == "html" else stream.root
        what = _OTHER_ROOTS.get(root, f"XML (<{root[:60]}>) without LIDO records")
        raise Refused(f"it holds no object records. It is {what}.")


def _blocks(path: Path, encoding: Encoding, warnings: list[str]) -> Iterator[str]:
    with encoding.open(path) as file:
        declared = _DECLARED.match(file.read(200))
    # Re-saving changes the bytes but not the declaration, so it only settles which legacy encoding this is.
    if declared and not encoding.name.startswith("UTF") and not declared[1].upper().startswith("UTF"):
        with suppress(LookupError):
            codec = codecs.lookup(declared[1]).name
            "".encode(codec)  # refuses codecs that are not for text
            encoding = Encoding("cp1252" if codec in ("iso8859-1", "ascii") else codec, declared[1])
    notes = [encoding.warning] if encoding.warning else []
    with encoding.open(path) as file:
        block = file.read(64 * 1024).lstrip()
        while block:
            found: list[str] = []
            whole = mended(block, found)
            notes += ["Some characters were damaged or in another encoding. Check the accents."] * bool(found)
            warnings.extend(note for note in dict.fromkeys(notes) if note not in warnings)
            yield whole
            block, notes = file.read(64 * 1024), []
