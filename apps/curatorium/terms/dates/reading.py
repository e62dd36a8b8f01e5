"""Reading a whole date text: which of its dates count, and the years that they come to."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from curatorium.terms.dates.grammar import clauses_of
from curatorium.terms.dates.periods import Period
from curatorium.terms.dates.resolving import CIRCA_YEARS, Resolved, resolve
from curatorium.terms.dates.symbols import Kind, Symbol, symbols_of
from curatorium.terms.dates.years import YearRange, hull

_LONGEST_TEXT = 400
_COMMON = re.compile(r"(ca?\. ?)?(1[0-9]{3})(?:[-–](1[0-9]{3}))?")


@dataclass(frozen=True)
class Dating:
    years: YearRange
    # Each date that stands apart from the others: two in "1933, printed 1979", and in "1650 or 1750".
    dates: tuple[YearRange, ...]
    asides: tuple[YearRange, ...] = ()  # of a style, a reprint or a repair; outside `years`
    periods: tuple[Period, ...] = ()  # those that it names
    is_circa: bool = False
    open_before: bool = False
    open_after: bool = False
    unread: tuple[str, ...] = ()  # folded words that are no part of any date


@lru_cache(maxsize=65536)
def read_dating(text: str) -> Dating | None:
    if common := _COMMON.fullmatch(text):
        slack = CIRCA_YEARS if common[1] else 0
        first, last = int(common[2]), int(common[3] or common[2])
        if last - first >= slack or not common[3]:
            years = YearRange(first - slack, last + (0 if common[3] else slack))
            return Dating(years, (years,), is_circa=bool(slack))
    symbols = symbols_of(text[:_LONGEST_TEXT])
    unread = tuple(symbol.value for symbol in symbols if symbol.kind is Kind.UNREAD)
    main: list[Resolved] = []
    asides: list[Resolved] = []
    for clause in clauses_of(symbols):
        (asides if clause.is_aside else main).extend(resolve(clause))
    if asides and all(one.is_doubtful or one.is_named for one in main) and not (main and asides[0].is_named):
        main, asides = main + asides[:1] + [one for one in asides[1:] if one.term.link], []
    sure = [one for one in main if not one.is_doubtful or _leads_to_a_year(one, main)]
    main = sure or ([] if unread or Symbol(Kind.MONTH) in symbols else main)
    if not main:
        return None
    # The cataloguer's own conversion from another calendar outranks ours.
    if any(not one.is_converted and not one.is_named for one in main):
        main = [one for one in main if not one.is_converted]
    dates = _separate_dates([one for one in main if not one.is_named])
    named = _separate_dates([one for one in main if one.is_named])
    marks = {mark for one in main for mark in one.term.marks}
    # Other words may name parts with dates of their own: "blade, 1850; hilt, 19th century".
    if named or not (unread or Symbol(Kind.OR) in symbols or marks - {Kind.CIRCA}):
        dates = _narrowest(dates, named)
    return Dating(
        years=hull(dates),
        dates=tuple(dates),
        asides=tuple(_separate_dates([one for one in asides if not one.is_doubtful])),
        periods=tuple(one.term.period for one in main if one.is_named and one.term.period),
        is_circa=Kind.CIRCA in marks,
        open_before=Kind.BEFORE in marks,
        open_after=Kind.AFTER in marks,
        unread=unread,
    )


def _leads_to_a_year(one: Resolved, terms: list[Resolved]) -> bool:
    """Whether a small number begins a range, as in "50–150"."""
    following = next((after for before, after in pairwise(terms) if before is one), None)
    return following is not None and following.term.link is not None and 100 <= following.years.end < 1000


def _separate_dates(terms: list[Resolved]) -> list[YearRange]:
    dates: list[YearRange] = []
    for one in terms:
        if dates and one.term.link and one.term.link.kind is Kind.THROUGH:
            dates[-1] = hull([dates[-1], one.years])
        else:
            dates.append(one.years)
    return dates


def _narrowest(dates: list[YearRange], named: list[YearRange]) -> list[YearRange]:
    """A wider date only frames one inside it: "19th century, ca. 1850", "Ming dynasty, Wanli reign"."""
    # Written years outrank ours for the same period, so a name counts only where it is much narrower.
    narrower = [
        one for one in named if any(date.holds(one) and one.length * 1.5 < date.length for date in dates)
    ]
    found = list(dict.fromkeys(dates + narrower if dates else named))
    return [one for one in found if not any(one != other and one.holds(other) for other in found)]
