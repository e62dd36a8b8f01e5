"""How much a file may hold. docs/formats.md states the same figures."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 20 * 1024 * MEGABYTE
RECORD_CHARACTERS = 32 * MEGABYTE  # one JSON or XML record; a IIIF manifest of a long book is the largest
ROW_CHARACTERS = 4 * MEGABYTE
COLUMNS = 2000
NESTING = 64
ID_CHARACTERS = 255
WORKBOOK_BYTES = 2048 * MEGABYTE  # unpacked
SHARED_TEXT_BYTES = 256 * MEGABYTE  # a workbook's table of distinct texts, which has to be held in memory
