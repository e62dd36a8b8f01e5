"""The years that a date text or a named period stands for."""

import re
from typing import NamedTuple

from curatorium.terms.text import fold


class YearRange(NamedTuple):
    begin: int
    end: int


def parse_years(text: str) -> YearRange | None:
    folded = fold(text[:400])
    sign = -1 if re.search(r"\bb\.?c", folded) else 1
    if "century" in folded:
        centuries = [int(number) for number in re.findall(r"(\d{1,2})(?:st|nd|rd|th)", folded)]
        years = [year for number in centuries for year in (number * 100 - 100, number * 100 - 1)]
    else:
        years = [int(number) for number in re.findall(r"\b\d{3,4}", folded)]
    signed = [sign * year for year in years]
    return YearRange(min(signed), max(signed)) if signed else None


def describe_years(years: YearRange) -> str:
    ends = [f"{-year} BCE" if year < 0 else str(year) for year in sorted(set(years))]
    return "–".join(ends)
