"""Whether two makers' names are one person's."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import product

from rapidfuzz.distance import Indel

from curatorium.terms.makers.names import Name, read_names
from curatorium.terms.makers.parsing import Maker
from curatorium.terms.makers.spelling import (
    are_listed_names,
    consonants,
    is_common_surname,
    is_feminine_form,
    is_frequent_surname,
    is_given_name,
    is_school_name,
    same_given_name,
    same_surname,
    similar_surname,
    sound,
    variant_surname,
)
from curatorium.terms.marking import gettext_noop

# Sources differ by a few years on one life, and a parent is older by more than this.
_YEARS_APART = 12
# A proposal longer than this by words that no given name leads is a list or a sentence.
_MOST_ADDED = 3
Words = Sequence[str]


class Identity(IntEnum):
    DIFFERENT = 0
    OPEN = 1  # the spelling cannot tell, but knowledge might: a pseudonym, or another script
    NAMESAKE = 2  # the names fit, but would fit a relative or a stranger as well
    VAGUER = 3
    SAME = 4


Finding = tuple[Identity, str]


def identify(proposed: Maker, catalogued: Maker) -> Finding:
    """How the two names stand to each other, and a clause that says why."""
    lives = [(proposed.born, catalogued.born), (proposed.died, catalogued.died)]
    gaps = [abs(one - other) for one, other in lives if one is not None and other is not None]
    if gaps and min(gaps) > _YEARS_APART:
        return Identity.DIFFERENT, gettext_noop("the life dates differ")
    generations = proposed.generation, catalogued.generation
    if all(generations) and generations[0] != generations[1]:
        return Identity.DIFFERENT, gettext_noop("another generation")
    marked = any(generations) and not all(generations)
    identity, why = max(
        _compare(one, other, marked)
        for one in read_names(proposed.name)
        for other in read_names(catalogued.name)
    )
    if identity is not Identity.SAME and _share_an_alias(proposed, catalogued):
        return Identity.SAME, gettext_noop("another name of theirs")
    if identity in (Identity.NAMESAKE, Identity.VAGUER) and gaps and max(gaps) <= 1:
        return Identity.SAME, gettext_noop("the name and the life dates agree")
    # A name with no generation is by custom the first of the line's.
    if identity is Identity.SAME and marked and 1 not in generations and not gaps:
        return (Identity.VAGUER if catalogued.generation else Identity.NAMESAKE), gettext_noop(
            gettext_noop("the generation is left open")
        )
    return identity, why


def _share_an_alias(proposed: Maker, catalogued: Maker) -> bool:
    # A proposal that brackets several names is hedging.
    pairs = [(alias, catalogued.name) for alias in proposed.aliases if len(proposed.aliases) == 1]
    pairs += [(alias, proposed.name) for alias in catalogued.aliases]
    return any(
        _compare(one, other, marked=False)[0] is Identity.SAME
        for alias, name in pairs
        for one in read_names(alias)
        for other in read_names(name)
        if not (len(one.words) == 1 and is_given_name(one.words[0]))
    )


def _compare(proposed: Name, known: Name, marked: bool) -> Finding:
    """`marked`: only one of the two has a generation, so the family has several makers of the name."""
    if not proposed.words or not known.words:
        return Identity.OPEN, ""
    if proposed.ideographs and known.ideographs:
        return _compare_ideographs(proposed, known)
    if proposed.spellings & known.spellings:
        return Identity.SAME, gettext_noop("the same name")
    ours, theirs = _rejoined(proposed, known), _rejoined(known, proposed)
    if proposed.master and known.master:
        return _compare_masters(ours, theirs, same_language=proposed.master == known.master)
    if sorted(ours) == sorted(theirs):
        if proposed.particled != known.particled and is_common_surname(ours[-1]):
            return Identity.NAMESAKE, gettext_noop(
                gettext_noop("the surname is common, and only one has a particle before it")
            )
        return Identity.SAME, gettext_noop("the same name")
    if proposed.transcribed != known.transcribed:
        return _compare_across_scripts(ours, theirs)
    if proposed.firm != known.firm and set(ours) & set(theirs):
        return Identity.NAMESAKE, gettext_noop("only one of them is a firm")
    if proposed.master or known.master:
        return Identity.OPEN, ""
    if len(ours) > len(theirs) + _MOST_ADDED and not is_given_name(ours[0]):
        return Identity.OPEN, ""
    short, long = sorted((ours, theirs), key=lambda found: (len(found), len("".join(found)), found))
    if len(short) == 1:
        return _compare_single(short[0], long, marked, vaguer=short is ours)
    if same_surname(short[-1], long[-1]):
        compound = (proposed if long is ours else known).compound
        return _compare_given_names(short, long, compound, marked)
    return _compare_other_surnames(short, long)


def _rejoined(name: Name, other: Name) -> list[str]:
    """The words, with those that the other name runs together ("Vanloo", "Dai-chien") made to match it."""
    found: list[str] = []
    for word in name.words:
        if found and len(word) > 1 and found[-1] + word in other.words:
            found[-1] += word
        else:
            fused = [both for both in name.joined if both in other.words and both.endswith(word)]
            found.append(max(fused) if fused and len(word) > 2 and word not in other.words else word)
    return found


def _compare_ideographs(proposed: Name, known: Name) -> Finding:
    short, long = sorted((proposed.ideographs, known.ideographs), key=len)
    if short == long or (len(short) > 1 and long.endswith(short)):
        return Identity.SAME, gettext_noop("the same name")
    if long.startswith(short):
        return Identity.VAGUER, gettext_noop("only the family name is shared")
    if proposed.spellings & known.spellings:  # traditional against simplified, or a homophone
        return (
            (Identity.SAME, gettext_noop("the same name in other characters"))
            if len(short) > 2
            else (Identity.OPEN, "")
        )
    if short[0] == long[0] and len(short) == len(long):
        return Identity.DIFFERENT, gettext_noop("the given names differ")
    return Identity.OPEN, ""


def _compare_masters(ours: Words, theirs: Words, same_language: bool) -> Finding:
    if max(map(len, [*ours, *theirs])) <= 2:
        same = "".join(ours) == "".join(theirs)
        return (
            (Identity.SAME, gettext_noop("the same monogram"))
            if same
            else (Identity.DIFFERENT, gettext_noop("another monogram"))
        )
    left, right = _unmatched(ours, theirs, same_surname)
    if not (left or right) or (not (left and right) and min(len(ours), len(theirs)) > 1):
        return Identity.SAME, gettext_noop("the same anonymous master")
    if left and right and same_language and not any(similar_surname(a, b) for a in left for b in right):
        return Identity.DIFFERENT, gettext_noop("another anonymous master")
    return Identity.OPEN, ""


def _compare_across_scripts(ours: Words, theirs: Words) -> Finding:
    """Consonants alone cannot tell Manet from Monet, so a short name must keep its vowels too."""
    if len(ours) == 1 or len(theirs) == 1:
        if same_surname(ours[-1], theirs[-1]) and not is_common_surname(ours[-1]):
            return Identity.SAME, gettext_noop("the same name in another script")
    else:
        ours, theirs = (ours[0], ours[-1]), (theirs[0], theirs[-1])
    one, other = ("".join(map(consonants, name)) for name in (ours, theirs))
    if min(len(one), len(other)) >= 4 and Indel.normalized_similarity(one, other) >= 0.88:
        return Identity.SAME, gettext_noop("the same name in another script")
    if len(ours) == len(theirs) > 1 and same_surname(ours[-1], theirs[-1]):
        return _compare_given_names(ours, theirs, compound=False, marked=False)
    return Identity.OPEN, ""


def _compare_single(word: str, full: Words, marked: bool, vaguer: bool) -> Finding:
    """One word against a name: "Monet", "Rembrandt" and "Hokusai" are enough, and "Smith" is not."""
    if not any(same_surname(word, part) for part in full):
        return Identity.OPEN, ""
    if len(full) == 1:
        return Identity.SAME, gettext_noop("the same name, spelled differently")
    if word not in full and (is_given_name(word) or any(map(is_frequent_surname, full))):
        return Identity.OPEN, ""  # "Filippo" only sounds like "Phillips"
    if is_common_surname(word) or marked:
        return (Identity.VAGUER if vaguer else Identity.NAMESAKE), gettext_noop(
            gettext_noop("several makers bear that name")
        )
    if is_given_name(word) and not same_surname(word, full[-1]):
        return Identity.OPEN, ""
    return Identity.SAME, gettext_noop("a short form of the name")


def _unmatched(ours: Words, theirs: Words, same: Callable[[str, str], bool]) -> tuple[list[str], list[str]]:
    """What is left of each once the words that agree are paired off, identical ones first."""
    left, right = list(ours), list(theirs)
    for agree in (str.__eq__, same):
        for word in sorted(left, key=len, reverse=True):
            if partner := next((other for other in right if agree(word, other)), None):
                left.remove(word)
                right.remove(partner)
    return left, right


def _compare_given_names(short: Words, long: Words, compound: bool, marked: bool) -> Finding:
    """Two names with one family name."""
    left, right = _unmatched(short[:-1], long[:-1], same_given_name)
    if left:
        if len(left) == 1 and any(_near(left[0], word) for word in right):
            return Identity.NAMESAKE, gettext_noop("the given names are alike, but not the same")
        if len(long) == 2 and is_school_name(short[0]) != is_school_name(long[0]):
            return Identity.OPEN, ""  # one art name under two family names, as Hiroshige's
        return Identity.DIFFERENT, gettext_noop("the given names differ")
    common, frequent = is_common_surname(short[-1]), is_frequent_surname(short[-1])
    same_first = same_given_name(short[0], long[0])
    if not right:
        if frequent and len(short) == 2 and 1 in (len(short[0]), len(long[0])):
            return Identity.NAMESAKE, gettext_noop("an initial and a common surname fit many people")
        if (frequent or marked) and len(short) == 2 and not _same_spelling(short[0], long[0]):
            return Identity.NAMESAKE, gettext_noop(
                gettext_noop("the given names are only related, and others bear the surname")
            )
        if len(short) == 2 and not _same_spelling(short[0], long[0]) and not _alike(short[0], long[0]):
            return Identity.NAMESAKE, gettext_noop(
                gettext_noop("one given name is a translation or a pet form of the other")
            )
        return Identity.SAME, gettext_noop("the same name")
    if len(short) > 2 and same_first:
        return Identity.SAME, gettext_noop("a shorter form of the same name")
    spelled_out = any(
        same_given_name(*pair) for pair in product(short[:-1], long[:-1]) if min(map(len, pair)) > 1
    )
    if not same_first and not spelled_out:
        return Identity.DIFFERENT, gettext_noop("only a middle initial agrees")
    baptismal = spelled_out and sum(len(word) > 1 for word in right) > 1  # nobody goes by all of them
    if baptismal and not marked and (not common or short[0] == long[0]):
        return Identity.SAME, gettext_noop("a shorter form of the same name")
    if common:
        return Identity.DIFFERENT, gettext_noop(
            gettext_noop("the surname is common, and only one of them has a further given name")
        )
    if marked and (compound or not same_first):
        return Identity.DIFFERENT, gettext_noop("the family has several makers, and their given names differ")
    if not same_first:
        if compound and len(short) == 2:
            return (
                Identity.DIFFERENT,
                gettext_noop("one has a double given name that begins otherwise, as a relative's does"),
            )
        if compound or (is_given_name(short[0]) and is_given_name(long[0])):
            return Identity.NAMESAKE, gettext_noop("the first given names differ, as a relative's might")
        return Identity.SAME, gettext_noop("known by a middle name")
    if not spelled_out:
        return Identity.NAMESAKE, gettext_noop(
            gettext_noop("only an initial agrees, and one has another given name besides")
        )
    if marked:
        return Identity.NAMESAKE, gettext_noop(
            gettext_noop("the family has several makers, and only one name has a further given name")
        )
    if not _same_spelling(short[0], long[0]):
        return Identity.NAMESAKE, gettext_noop(
            gettext_noop("the given names are only related, and one has another besides")
        )
    if compound:
        return Identity.NAMESAKE, gettext_noop("one has a double given name, as a relative might")
    return Identity.SAME, gettext_noop("the same name, with or without middle names")


def _same_spelling(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one) or sound(one) == sound(other)


def _near(one: str, other: str) -> bool:
    if are_listed_names(one, other) or is_feminine_form(*sorted((one, other), reverse=True)):
        return False
    return min(len(one), len(other)) > 3 and _alike(one, other)


def _alike(one: str, other: str) -> bool:
    return Indel.normalized_similarity(sound(one), sound(other)) >= 0.75


def _compare_other_surnames(short: Words, long: Words) -> Finding:
    """Two full names that end differently: a married name, a place, a variant, or two people."""
    left, right = _unmatched(short, long, _same_word)
    keeps_surname = any(same_surname(short[-1], word) for word in long)
    if not left and keeps_surname and any(len(word) > 2 and not is_given_name(word) for word in short):
        return Identity.SAME, gettext_noop("one adds a second surname or a place")
    same_given = (
        same_given_name(short[0], long[0]) and not _unmatched(short[:-1], long[:-1], same_given_name)[0]
    )
    if same_given and min(len(short[0]), len(long[0])) > 1 and variant_surname(short[-1], long[-1]):
        return Identity.SAME, gettext_noop("the same name, spelled differently")
    shared = [word for word in short if word not in left and len(word) > 1]
    surnames = [word for word in shared[1:] if not is_given_name(word)]
    if same_given_name(short[0], long[0]) and any(same_surname(*pair) for pair in product(surnames, long)):
        return Identity.SAME, gettext_noop("the same names, but for a last one")
    if len(short) == len(long) == 2 and short[0] == long[0] and is_common_surname(short[0]):
        family_first = not is_given_name(short[0]) and not _near(short[1], long[1])
        return (
            (Identity.DIFFERENT, gettext_noop("another member of the family"))
            if family_first
            else (Identity.OPEN, "")
        )
    ordinary = are_listed_names(short[0], long[0])
    if ordinary and not shared and not any(similar_surname(*pair) for pair in product(left, right)):
        return Identity.DIFFERENT, gettext_noop("the names have nothing in common")
    return Identity.OPEN, ""


def _same_word(one: str, other: str) -> bool:
    given = min(len(one), len(other)) == 1 or is_given_name(one) or is_given_name(other)
    return same_given_name(one, other) if given else same_surname(one, other)
