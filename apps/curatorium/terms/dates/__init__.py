"""The years that a date text or a named period stands for."""

from curatorium.terms.dates.reading import Dating, read_dating
from curatorium.terms.dates.years import YearRange, describe_years

__all__ = ["Dating", "YearRange", "describe_years", "is_misread_in", "parse_years", "read_dating"]


def parse_years(text: str) -> YearRange | None:
    """The earliest and latest years, or None where the text holds no date."""
    dating = read_dating(text)
    return dating.years if dating else None


def is_misread_in(text: str, years: YearRange, country: str, region: str) -> bool:
    """Whether the years rest on a period's name that means others there, as "Classical" does in Java."""
    if (
        not region
        or any(map(str.isdigit, text))
        or not (dating := read_dating(text))
        or dating.years != years
    ):
        return False
    limits = [one.only_in for one in dating.periods if one.only_in]
    return any(not {country, region}.intersection(only_in) for only_in in limits)
