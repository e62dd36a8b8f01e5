"""Judging a proposed date or period by its years."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from curatorium.core.translation import Message, place_name, years_in_words
from curatorium.judging.cases import Label, Reference
from curatorium.judging.rules.findings import Finding, best, best_or_open, quoted, weigh_answers
from curatorium.terms.dates import Dating, YearRange, read_dating
from curatorium.terms.marking import gettext_noop
from curatorium.terms.phrases import UNSPACED
from curatorium.terms.places import read_places

_CENTURY = 110  # with room for a "circa" at each end
_DYNASTY = 300
_MOST_OF = 2 / 3
_SOME_OF = 0.2
_MOST_UNREAD_WORDS = 8
_ROUGHLY_NOW = 2000


@dataclass(frozen=True)
class Catalogued:
    wording: str
    dating: Dating
    only_frames: bool = False  # a named period beside a closer date

    def __str__(self) -> str:
        years = years_in_words(self.dating.years)
        return (
            quoted(self.wording)
            if years in self.wording
            else Message("%(wording)s (%(years)s)", wording=quoted(self.wording), years=years)
        )


def stated_years(reference: Reference) -> YearRange | None:
    years = [year for year in (reference.year_begin, reference.year_end) if year is not None]
    return YearRange(min(years), max(years)) if any(years) else None  # 0 and 0 is a blank


def datings_of(reference: Reference) -> list[Dating]:
    """The wording as the rules read it, and the catalogue's own years."""
    read, stated = read_dating(reference.wording), stated_years(reference)
    if read is None:
        return [Dating(stated, (stated,))] if stated else []
    # Stated years that merely span "1933, printed 1979" do not make 1955 right.
    if stated is None or (len(read.dates) > 1 and stated.length >= read.years.length * _MOST_OF):
        return [read]
    return [read, Dating(stated, (stated,), periods=read.periods)]


def judge_period(proposal: str, references: Sequence[Reference], *, exactly: bool = False) -> Finding | None:
    """With `exactly`, as for a question about a year, a century will not do."""
    proposed = read_dating(proposal)
    read = [[Catalogued(one.wording, dating) for dating in datings_of(one)] for one in references]
    known = [one for datings in read for one in datings]
    if proposed is None or not known:
        return None
    known = [
        replace(one, only_frames=any(_frames(one.dating, other.dating) for other in known)) for one in known
    ]
    known.sort(key=lambda one: one.only_frames)
    if misnamed := _misnamed(proposed, known):
        return misnamed
    finding = weigh_answers(
        [best(_compare(date, proposed, one, exactly) for one in known) for date in proposed.dates]
    )
    if finding.label is Label.CORRECT and _word_count(proposed.unread) > _MOST_UNREAD_WORDS:
        return None
    # A period name that the rules do not know may yet be right, unless a date already says otherwise.
    return finding if all(read) or not proposed.periods else best_or_open([finding, None])


def _word_count(tokens: Sequence[str]) -> float:
    """In a script without spaces each character is a token, and about three make a word."""
    return sum(1 / 3 if re.match(f"[{UNSPACED}]", token) else 1 for token in tokens)


def _frames(period: Dating, date: Dating) -> bool:
    narrower = date.years.length * 1.5 < period.years.length
    return bool(period.periods) and narrower and not period.years.gap_to(date.years)


def _misnamed(proposed: Dating, known: list[Catalogued]) -> Finding | None:
    """The Edo period is not the Qing dynasty, though their years are much the same."""
    named = [(one, period) for one in known for period in one.dating.periods]
    if not named or not proposed.periods:
        return None
    for ours in proposed.periods:
        for _, theirs in named:
            lands = read_places(ours.place).places, read_places(theirs.place).places
            if not all(lands) or any(one.touches(other) for one in lands[0] for other in lands[1]):
                return None
    ours, (one, theirs) = proposed.periods[0], named[0]
    reason = Message(
        "%(period)s is a period of another land (%(land)s) than %(wording)s (%(other_land)s).",
        period=ours.name,
        land=place_name(ours.place),
        wording=quoted(one.wording),
        other_land=place_name(theirs.place),
    )
    return Finding(Label.INCORRECT, reason, one.wording)


def _compare(date: YearRange, proposed: Dating, known: Catalogued, exactly: bool) -> Finding:
    dating, ours = known.dating, years_in_words(date)
    same_name = bool(proposed.periods) and proposed.periods[-1] in dating.periods
    if same_name and date == proposed.periods[-1].years:
        return Finding(
            Label.CORRECT,
            Message("It names the same period as %(wording)s.", wording=quoted(known.wording)),
            known.wording,
        )
    if known.only_frames:
        if _shared(date, dating.years) >= 0.8 * max(date.length, dating.years.length):
            return Finding(
                Label.CORRECT,
                Message("Its years, %(years)s, are those of %(known)s.", years=ours, known=known),
                known.wording,
            )
        return Finding(
            Label.INCORRECT,
            Message("Its years, %(years)s, are not those of %(known)s.", years=ours, known=known),
            known.wording,
        )
    widest = 25 if exactly else _DYNASTY if proposed.periods else _CENTURY
    findings = []
    for theirs in dating.dates:
        label, relation = _relate(date, theirs, widest, dating.is_circa)
        if label is Label.INCORRECT and (
            _left_open(dating, theirs, date, 100) or _left_open(proposed, date, theirs, 5000)
        ):
            label, relation = (
                Label.PARTIAL,
                gettext_noop("Read as %(years)s, it is possible, but not confirmed, by %(known)s."),
            )
        elif label is Label.CORRECT and _is_open(proposed) and not _is_open(dating):
            label, relation = (
                Label.PARTIAL,
                gettext_noop("Read as %(years)s, it leaves one end open, unlike %(known)s."),
            )
        findings.append(
            Finding(label, Message.of(relation, "", {"years": ours, "known": known}), known.wording)
        )
    if any(aside.holds(date) for aside in dating.asides):
        reason = Message(
            "%(years)s appears in %(wording)s, but not as the date of making.",
            years=ours,
            wording=quoted(known.wording),
        )
        findings.append(Finding(Label.PARTIAL, reason, known.wording))
    return best(findings)


def _is_open(dating: Dating) -> bool:
    return dating.open_before != dating.open_after


def _left_open(dating: Dating, date: YearRange, other: YearRange, reach: int) -> bool:
    """Whether the other date lies on the open side of a "before" or an "after"."""
    beyond = other.begin > date.end if dating.open_after else other.end < date.begin
    return _is_open(dating) and beyond and date.gap_to(other) <= reach


def _shared(one: YearRange, other: YearRange) -> int:
    return max(0, min(one.end, other.end) - max(one.begin, other.begin) + 1)


def _relate(ours: YearRange, theirs: YearRange, widest: int, is_circa: bool) -> tuple[Label, str]:
    # The older the object, the less a few years matter.
    age = max(0, _ROUGHLY_NOW - theirs.end)
    slack = age // 100
    loose = YearRange(theirs.begin - slack, theirs.end + slack) if is_circa else theirs
    share = _shared(ours, loose) / min(ours.length, theirs.length)
    middle = sum(theirs) // 2
    holds_middle = theirs.length <= 25 and ours.length > theirs.length and ours.begin <= middle <= ours.end
    if share >= _MOST_OF or holds_middle or _closes_century(ours, theirs) or _closes_century(theirs, ours):
        if ours.length > max(widest, 2 * theirs.length, age // 10):
            return Label.PARTIAL, gettext_noop(
                "Read as %(years)s, it is right but much vaguer than %(known)s."
            )
        return Label.CORRECT, gettext_noop("Read as %(years)s, it agrees with %(known)s.")
    if share >= _SOME_OF:
        return Label.PARTIAL, gettext_noop("Read as %(years)s, it only partly overlaps %(known)s.")
    if abs(sum(ours) // 2 - middle) <= (15 if is_circa else 5) + slack:
        return Label.PARTIAL, gettext_noop("Read as %(years)s, it narrowly misses %(known)s.")
    return Label.INCORRECT, gettext_noop("Read as %(years)s, it is earlier than %(known)s.") if sum(
        ours
    ) < sum(theirs) else gettext_noop("Read as %(years)s, it is later than %(known)s.")


def _closes_century(century: YearRange, year: YearRange) -> bool:
    """Many cataloguers count 1900 into the 19th century."""
    return century.length == 100 and century.begin % 100 == 0 and year.begin == year.end == century.end + 1
