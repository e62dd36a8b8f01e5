"""Taking the metadata out of a JPEG file. Pillow could only do so by compressing the picture again."""

import re

_START, _END, _SCAN = b"\xff\xd8", b"\xff\xd9", 0xDA
_OF_THE_PICTURE = {*range(0xC0, 0xD0), *range(0xDA, 0xE0)}  # frames, tables and scans
# The fixed parts of these two headers tell how the colours are coded. JFIF's may go on to a thumbnail.
_JFIF, _ADOBE = b"JFIF\0", b"Adobe"
_NEXT_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def without_metadata(file: bytes) -> bytes | None:
    """Nothing after the first picture is kept either. None for a file that is not laid out as usual."""
    if not file.startswith(_START):
        return None
    kept, at = [_START], 2
    while marker := _NEXT_MARKER.search(file, at):
        if marker[0] == _END:
            return b"".join([*kept, _END])
        kind, content = marker[0][1], marker.end() + 2
        at = marker.end() + int.from_bytes(file[marker.end() : content])
        if at < content:
            return None
        if kind == _SCAN and (following := _NEXT_MARKER.search(file, at)):
            at = following.start()
        if kind in _OF_THE_PICTURE:
            kept.append(file[marker.start() : at])
        elif kind == 0xE0 and file.startswith(_JFIF, content) and at - content >= 14:
            kept.append(b"\xff\xe0\x00\x10" + file[content : content + 12] + b"\0\0")
        elif kind == 0xEE and file.startswith(_ADOBE, content) and at - content >= 12:
            kept.append(b"\xff\xee\x00\x0e" + file[content : content + 12])
    return None
