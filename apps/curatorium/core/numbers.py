"""Reading ids out of text that anyone may have typed."""

LARGEST_ID = 2**63 - 1


def as_id(text: object) -> int | None:
    """The number that the text spells, if a database could hold it."""
    digits = str(text)
    if digits.isascii() and digits.isdigit() and len(digits) < 20 and int(digits) <= LARGEST_ID:
        return int(digits)
    return None
