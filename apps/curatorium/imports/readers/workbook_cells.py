"""What a spreadsheet shows for a number, since that is what its user typed."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 16: "d-mmm", 17: "mmm-yy", 22: "yyyy-mm-dd h:mm"}
_BUILT_IN |= dict.fromkeys((14, 15, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd")
_BUILT_IN |= dict.fromkeys((18, 19, 20, 21, 45, 46, 47), "h:mm")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].')


def format_code(number: int, custom: dict[int, str]) -> str:
    return custom.get(number) or _BUILT_IN.get(number, "General")


@lru_cache(maxsize=256)
def _without_literals(code: str) -> str:
    return _LITERAL.sub("", code[:255]).split(";")[0].lower().replace("general", "")


def shown(stored: str, code: str, from_1904: bool) -> tuple[str, str]:
    """The text, and "date" or "decimal" where storing it as a number may have changed what was typed."""
    bare = _without_literals(code)
    try:
        number = float(stored)
        if re.search("[ymdh]", bare):
            return _date(number, bare, from_1904), "date"
        plain = f"{number:.15g}"
        if "0" not in bare or re.search("[e%/]", bare) or "e" in plain:
            if "e+" in plain:  # digits past the fifteenth are gone
                return f"{number:.5E}", ""
            return plain, "decimal" if "." in plain else ""
        return _padded(Decimal(plain), code, bare)
    except (ValueError, ArithmeticError):
        return stored, ""


def _padded(number: Decimal, code: str, bare: str) -> tuple[str, str]:
    whole, _, fraction = bare.partition(".")
    rounded = abs(number).quantize(Decimal(10) ** -fraction.count("0"), ROUND_HALF_UP)
    if rounded != abs(number):  # the format hides digits, and hidden digits tell ids apart
        return str(number), "decimal"
    digits, point, decimals = f"{rounded:f}".partition(".")
    text = f"{'-' * (number < 0)}{digits.zfill(whole.count('0'))}{point}{decimals}"
    prefix = re.match(r'"([^"]*)"', code)
    return (prefix[1] if prefix else "") + text, ""


def _date(serial: float, bare: str, from_1904: bool) -> str:
    """Only the parts that the cell shows: a date formatted as a year stays a year."""
    # Excel counts a 29 February 1900 that never was.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (0 < serial < 60))
    moment = start + timedelta(seconds=round(serial * 86400))
    if not re.search("[yd]", bare) and "h" in bare:
        return f"{moment:%H:%M}"
    if "y" in bare and "d" not in bare:
        return moment.isoformat()[: 7 if "m" in bare else 4]
    return moment.isoformat(" ", "minutes") if "h" in bare and serial % 1 else moment.date().isoformat()
