"""The years that a date text or a named period stands for."""

from curatorium.terms.dates.reading import Dating, read_dating
from curatorium.terms.dates.years import YearRange, describe_years

__all__ = ["Dating", "YearRange", "describe_years", "parse_years", "read_dating"]


def parse_years(text: str) -> YearRange | None:
    """The earliest and latest years, or None where the text holds no date."""
    dating = read_dating(text)
    return dating.years if dating else None
