"""Guesses which columns fill what, from their names and a sample of their cells.

A wrong field is worse than an empty one, so a column in doubt is left out, and suggested to the user.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from curatorium.catalog.fields import BUILT_IN, CREATOR, FIELDS, ORIGIN, PERIOD, TITLE, FieldKind, field_kind
from curatorium.core.translation import Message
from curatorium.imports.readers import samples
from curatorium.imports.readers.column_names import (
    UNKNOWN,
    Certainty,
    Meaning,
    meaning_of,
    own_field_named,
    split_language,
    words_in,
)
from curatorium.imports.readers.columns import LINK, Column, Path
from curatorium.imports.readers.makers import is_biography
from curatorium.imports.readers.samples import Sample
from curatorium.imports.readers.values import year_of
from curatorium.imports.records import is_url
from curatorium.terms.dates import parse_years
from curatorium.terms.places import country_of

# A target's columns. Those in one group are read together, and a later group stands in for an empty one.
Groups = list[list[str]]

YEARS = ("year_begin", "year_end")
DATING = ("date", PERIOD.name, *YEARS)
IDENTIFIERS = ("id", "accession_number")
_ALL_TOGETHER = (PERIOD.name, "origin_parts", "knowledge_labels")
_ONE_COLUMN = (*IDENTIFIERS, "origin_qualifier", "creator_forename")
_TOLD_BY_LABEL = (ORIGIN.name, *DATING, *IDENTIFIERS)
_OF_ANY_FIELD = {
    UNKNOWN,
    "making",
    "name",
    "object",
    "display",
    "alternative",
    "reference",
    "place",
    "person",
}
_KEPT = Message("it may say where the object is kept")
_ACQUIRED = Message("it may say when the object was acquired")
_UNCLEAR = Message("its name may mean something else")
_OTHER_CELLS = Message("its cells hold something else")


class Guess:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.columns = sample, sample.columns
        self.meanings = _meanings([column for column in self.columns.values() if column.holds_text])
        self.own = self._own_columns()
        # A museum's own field goes ahead of ours. The column may still give an id, a type or the rights.
        self.claimed = {
            name for target, names in self.own.items() if FIELDS[target].standard for name in names
        }
        for name in self.claimed:
            if self.meanings[name].target in ("", *BUILT_IN, *DATING, "origin_parts"):
                del self.meanings[name]
        self.doubted: dict[str, tuple[str, str]] = {}  # by target, a column that looks like it, and why not
        self.groups: dict[str, Groups] = {}
        for target, names in self._candidates().items():
            self.groups[target] = self._grouped(target, self._borne_out(target, names))
        self._settle_dates()
        self._settle_places()
        self._complete_places()
        self._find_makers()
        self._settle_makers()
        self._fill_from_cells()
        self._doubt_the_rest()
        self.groups = {target: groups for target, groups in self.groups.items() if groups}

    def _own_columns(self) -> dict[str, list[str]]:
        """By the museum's own field."""
        found: dict[str, list[str]] = {}
        for name in self.meanings:
            if (target := own_field_named(name)) and not self.columns[name].annotates:
                found.setdefault(target, []).append(name)
        return found

    def _names(self, target: str) -> list[str]:
        return [name for group in self.groups.get(target, ()) for name in group]

    def _candidates(self) -> dict[str, list[str]]:
        """By target, best first."""
        found = defaultdict(list)
        labelled = {column.keys for column in self.columns.values() if column.keys != column.path}
        by_path = {self.columns[name].path: meaning for name, meaning in self.meanings.items()}
        inner = {(path[:at], one.target) for path, one in by_path.items() for at in range(1, len(path))}
        for name, meaning in self.meanings.items():
            column, target = self.columns[name], meaning.target
            # All of a list's makers count, but of its places only those that are labelled as the origin.
            if column.keys == column.path:
                is_covered = target in _TOLD_BY_LABEL and column.path in labelled
            else:
                whole = by_path.get(column.keys, meaning_of(""))
                is_covered = target not in _TOLD_BY_LABEL and whole.is_sure and whole.target == target
            is_empty_parent = (column.path, target) in inner and not self.sample.values(name)
            is_aside = column.path[-1] == LINK or column.annotates
            is_aside = is_aside and target in (*FIELDS, *IDENTIFIERS, "date", "object_type")
            # The kind of a title, or of a record in its database, is not the object's.
            is_aside |= target == "object_type" and bool(re.search(r"^[@_]type$|titles?\W+type$", name))
            if target and not (is_covered or is_empty_parent or is_aside):
                found[target].append(name)
        for names in found.values():
            names.sort(key=partial(self._rank, first=names[0]))
        return found

    def _rank(self, name: str, first: str) -> tuple[int, ...]:
        """Of the same thing in two scripts, the file's first is its own."""
        one, is_other_script = self.meanings[name], (max(name) < "\u0250") != (max(first) < "\u0250")
        return one.certainty, one.pattern, is_other_script, one.word, len(self.columns[name].keys)

    def _borne_out(self, target: str, names: list[str]) -> list[str]:
        kept: list[str] = []
        for name in names:
            meaning = self.meanings[name]
            # A photographer is not the maker merely because the makers are given by number.
            better = [one for one in names if one in kept or target == CREATOR.name] if target != "id" else []
            if any(
                self.meanings[one].certainty < meaning.certainty and self.sample.values(one) for one in better
            ):
                continue
            is_belied = self._belies(target, name)
            if not is_belied and (meaning.is_sure or self._confirms(target, name)):
                kept.append(name)
            elif self.sample.values(name) and not self._is_beside_the_point(name):
                self.doubted.setdefault(target, (name, _OTHER_CELLS if is_belied else _UNCLEAR))
        return kept

    def _is_beside_the_point(self, name: str) -> bool:
        """Flags, and histories of ownership, are not worth suggesting."""
        is_history = (
            "provenance" in self.meanings[name].senses
            and self.sample.share(name, lambda text: re.search(r"\d", text)) > 0.5
        )
        return is_history or self.sample.share(name, samples.is_yes_or_no) == 1

    def _belies(self, target: str, name: str) -> bool:
        """Whether the cells hold something other than what the name says."""
        count, share = len(self.sample.values(name)), partial(self.sample.share, name)
        if target in DATING:
            is_worded = count > 4 and share(lambda text: re.search(r"\d", text) or parse_years(text)) < 0.2
            is_other = share(lambda text: samples.is_timestamp(text) or is_biography(text) or text[250:])
            return is_other > 0.5 or (is_worded and target != PERIOD.name)
        is_bare_place = target == ORIGIN.name and self.meanings[name].senses.isdisjoint(("making", "found"))
        if is_bare_place and share(samples.is_custody) > 0.5:
            return True
        if target == "source_url":
            return count > 0 and (share(is_url) < 0.5 or share(samples.is_image_file) > 0.5)
        if target == "image":
            is_other = share(samples.is_yes_or_no) == 1 or share(lambda text: text.count(" ") > 1) > 0.5
            is_other = is_other or (count > 0 and "image" not in self.meanings[name].senses)
            return is_other and not share(lambda text: samples.is_image_file(text) or is_url(text))
        if name == target != CREATOR.name:  # whoever uses our own name for a column means it
            return False
        if field_kind(target) in (FieldKind.TEXT, FieldKind.PROSE):  # "1984" is a title
            return count > 4 and share(samples.is_wordless) > 0.9
        if target in (*FIELDS, "object_type", "origin_parts", "creator_role", "creator_qualifier"):
            is_code = share(lambda text: samples.is_wordless(text) or samples.is_image_file(text)) > 0.6
            return is_code or share(samples.is_yes_or_no) == 1
        return False

    def _confirms(self, target: str, name: str) -> bool:
        """Whether the cells settle what the name leaves open."""
        meaning, share, kind = self.meanings[name], partial(self.sample.share, name), field_kind(target)
        is_known = meaning.certainty is Certainty.MAYBE  # all its words are
        if target in IDENTIFIERS:
            return self.sample.holds_ids(name, is_named_so=True)
        if target == "image":
            return share(samples.is_image_file) > 0.5
        if target in YEARS:
            return share(year_of) > 0.8 and (is_known or share(samples.is_before(1850)) > 0.5)
        if target in DATING:
            is_early = share(samples.is_estimate) > 0.2 or share(samples.is_before(1850)) > 0.5
            return share(samples.is_date) > 0.6 and (is_known or is_early)
        if target == "creator_authority":
            return share(samples.is_authority) > 0.5
        if kind in (FieldKind.PLACE, FieldKind.CULTURE):
            return (is_known or target in meaning.senses) and share(samples.is_place) > 0.6
        if kind is FieldKind.NAME and "person" in meaning.senses:  # if roles tell makers from sitters
            return is_known and any(one.target == "creator_role" for one in self.meanings.values())
        if self.columns[name].path[1:]:  # under an unknown key, it may be another thing's title or maker
            return False
        if kind is FieldKind.NAME:
            is_varied = len(self.sample.values(name)) > 1  # unlike a credit
            return (is_known or target in meaning.senses) and is_varied and share(samples.is_name) > 0.6
        return kind is FieldKind.TEXT and target in meaning.senses and self.sample.tells_rows_apart(name)

    def _grouped(self, target: str, names: list[str]) -> Groups:
        if not names:
            return []
        if target in _ALL_TOGETHER or field_kind(target) is FieldKind.PROSE:
            return [names]
        if target in _ONE_COLUMN:
            return [
                [next(filter(self.sample.tells_rows_apart, names), names[0]) if target == "id" else names[0]]
            ]

        stated = {split_language(self.columns[name].wording)[1] for name in names}
        # Beside a bare "Artist", "Artist (English)" is only a stand-in.
        in_each_language = (
            target in FIELDS and len(stated) > 1 and not (target == CREATOR.name and "" in stated)
        )

        def likeness(name: str) -> object:
            meaning, column = self.meanings[name], self.columns[name]
            is_view = target == "image" and len(column.path) == 1 and not meaning.pattern
            if is_view or (target == TITLE.name and meaning.is_sure):
                return meaning.certainty, meaning.pattern  # several views, and parallel titles
            if in_each_language:
                return words_in(split_language(column.wording)[0])
            return name if target in YEARS else words_in(column.wording)  # "Maker 2" continues "Maker"

        return [list(group) for _, group in groupby(names, likeness)]

    def _settle_dates(self) -> None:
        """Tells when a thing was made from when it was recorded, and from its maker's life."""
        share = self.sample.share
        days = [name for name in self._names("date") if share(name, samples.is_recent_day) > 0.9]
        others = [name for target in DATING for name in self._names(target) if name not in days]
        if days and any(share(name, samples.is_before(1980)) > 0.3 for name in others):
            self.groups["date"] = [group for group in self.groups["date"] if group[0] not in days]
        births = [at for at, name in enumerate(self._names("year_begin")) if self._is_birth(name)]
        for target in YEARS:
            self.groups[target] = [[name] for at, name in enumerate(self._names(target)) if at not in births]

    def _is_birth(self, name: str) -> bool:
        """Whether its years lie a working life before the objects' dates."""
        pairs = [pair for date in self._names("date")[:1] for pair in self.sample.pairs(date, name)[:50]]
        read = [(parse_years(date), year_of(begin)) for date, begin in pairs]
        ages = [years.begin - begin for years, begin in read if years and begin]
        return len(ages) > 1 and sum(15 < age < 95 for age in ages) > 0.8 * len(ages)

    def _settle_places(self) -> None:
        """Tells where a thing was made from where it is kept. A bare "City" may be either."""
        parts = self._names("origin_parts")
        bare = [
            name for name in self._names(ORIGIN.name) if self.meanings[name].certainty is Certainty.OTHERWISE
        ]
        is_anchored = any(not self.meanings[name].senses.isdisjoint(("country", "site")) for name in parts)
        is_anchored = is_anchored or any(
            len({*map(country_of, self.sample.values(one))} - {None}) > 1 for one in parts
        )
        for target, names, may_be_origin in ((ORIGIN.name, bare, True), ("origin_parts", parts, is_anchored)):
            filled = list(filter(self.sample.values, names))
            if names and (not may_be_origin or (filled and all(map(self._follows_holder, filled)))):
                self.groups[target] = [group for group in self.groups[target] if group[0] not in names]
                if filled:
                    self.doubted.setdefault(ORIGIN.name, (filled[0], _KEPT))

    def _complete_places(self) -> None:
        """The country of making completes the place of making, and does not merely stand in for it."""
        senses = {name: self.meanings[name].senses for name in self._names(ORIGIN.name)}
        countries = [name for name in senses if "country" in senses[name] and not self.columns[name].path[1:]]
        towns = [name for name in senses if "country" not in senses[name]]
        if len(countries) == 1 and towns and not any("found" in each for each in senses.values()):
            self.groups[ORIGIN.name] = self._grouped(ORIGIN.name, towns)
            self.groups["origin_parts"] = [countries]

    def _follows_holder(self, name: str) -> bool:
        """Whether each museum in the table always has the same place beside it."""
        for holder, meaning in self.meanings.items():
            if meaning.senses - {UNKNOWN, "name"} == {"museum"}:
                pairs = self.sample.pairs(holder, name)
                is_full = len(pairs) > 1 and len(pairs) >= 0.9 * len(self.sample.rows)
                if is_full and len(set(pairs)) <= 1.1 * len(dict(pairs)):
                    return True
        return False

    def _named(self, sense: str, *others: str) -> list[str]:
        """The filled columns that have this sense, and none but those others."""
        named = (name for name, one in self.meanings.items() if {sense} <= one.senses <= {sense, *others})
        return list(filter(self.sample.values, named))

    def _find_makers(self) -> None:
        """Names in two columns, a bare "Name" that is the maker's, and the clerk who is no maker."""
        makers, given = self._names(CREATOR.name), self._named("forename", "name", "person")
        if not makers and (given or self._named("role")):
            names = self._named("surname", "name", "person") + self._named("name", "display")
            names = [name for name in names if given or name not in self._names(TITLE.name)]
            if names := [name for name in names if not self.columns[name].path[1:]][:1]:
                self.groups[TITLE.name] = [one for one in self.groups.get(TITLE.name, ()) if one != names]
                self.groups[CREATOR.name], self.groups["creator_forename"] = [names], [given[:1]]
        elif makers and "name" in self.meanings[makers[0]].senses:
            for surname in self._named("surname", "creator", "name")[:1]:  # "nombre" is also a first name
                pairs = self.sample.pairs(surname, makers[0])
                if pairs and "creator" in self.meanings[surname].senses and not any(a in b for a, b in pairs):
                    self.groups[CREATOR.name], self.groups["creator_forename"] = [[surname]], [makers[:1]]
        for group in self.groups.get(CREATOR.name, [])[1:]:
            cells = self.sample.cells(group[0])
            is_constant = len(cells) > 1 and len(set(cells)) == 1 and cells[0]
            if is_constant and set(self.sample.cells(makers[0])) - {"", cells[0]}:
                self.groups[CREATOR.name].remove(group)

    def _settle_makers(self) -> None:
        """A role, a qualifier or a first name describes the names that stand in the same list."""
        makers = self._names(CREATOR.name)
        lists = {self.columns[name].path[:1] if self.columns[name].path[1:] else () for name in makers}

        def describes_them(name: str) -> bool:
            path, senses = self.columns[name].path, self.meanings[name].senses
            if makers and name in self._names("creator_forename"):
                pairs = self.sample.pairs(name, makers[0])
                if not pairs or sum(given in whole for given, whole in pairs) * 5 > len(pairs):
                    return False
            return (path[:1] if path[1:] else ()) in lists or bool(makers and "creator" in senses)

        for target in [one for one in self.groups if one.startswith("creator_")]:
            self.groups[target] = self._grouped(target, list(filter(describes_them, self._names(target))))

    def _fill_from_cells(self) -> None:
        """For targets that no name means."""
        share, used = self.sample.share, {name for target in self.groups for name in self._names(target)}
        senses = {name: meaning.senses for name, meaning in self.meanings.items() if name not in used}
        nameless = [name for name in senses if senses[name] <= {UNKNOWN, "number", "object"}]
        if not self._names(TITLE.name):  # a catalogue without titles goes by what each thing is called
            called = [name for name in self._names("object_type") if "type" not in self.meanings[name].senses]
            self.groups[TITLE.name] = [[name] for name in called[:1]]
        if not any(map(self.sample.values, self._names("image"))):
            files = [
                name
                for name in senses
                if "other" not in senses[name] and share(name, samples.is_image_file) > 0.8
            ]
            self.groups["image"] = self.groups.get("image", []) + [[name] for name in files[:1]]
        self._find_id(nameless)
        nameless = [name for name in nameless if name not in self._names("id")]
        if not any(map(self._names, DATING)):
            for name in (name for name in nameless if share(name, samples.is_date) > 0.8):
                self.doubted.setdefault("date", (name, _ACQUIRED))
                if share(name, samples.is_estimate) > 0.3 and not self._names("date"):
                    self.groups["date"] = [[name]]
        if not (self._names(ORIGIN.name) or self._names("origin_parts") or ORIGIN.name in self.doubted):
            nameless += [name for name in senses if senses[name] == {"location"}]
            for name in (name for name in nameless if share(name, samples.is_place) > 0.7):
                self.doubted.setdefault(ORIGIN.name, (name, _KEPT))

    def _doubt_the_rest(self) -> None:
        """A name that mixes a field with other words fills nothing, but is worth suggesting."""
        for target in (TITLE.name, CREATOR.name, ORIGIN.name, "date", PERIOD.name):
            for name in self._named(target, *_OF_ANY_FIELD, *FIELDS):
                if not self.meanings[name].target and not self._belies(target, name):
                    self.doubted.setdefault(target, (name, _UNCLEAR))

    def _find_id(self, nameless: list[str]) -> None:
        if named := self._names("id") + self._names("accession_number"):
            named.sort(key=lambda name: not self.meanings[name].is_sure)
            self.groups["id"] = self._grouped("id", named)
            # Dublin Core keeps an object's number and its web page under one name.
            for name in (name for name in self.meanings if name.endswith(":identifier") and name != named[0]):
                for target in ("accession_number", "source_url"):
                    self.groups[target] = self.groups.get(target) or [[name]]
            return
        # Where a name is itself a number, the table has no header.
        nameless = [name for name in nameless if not re.search(r"^\d|\d{3}", name)]
        numbers = [name for name in nameless if "number" in self.meanings[name].senses]
        tried = dict.fromkeys(numbers + nameless + self._names("source_url"))
        unique = [name for name in tried if self.sample.holds_ids(name, name in numbers)]
        self.groups["id"] = [[name] for name in sorted(unique, key=self.sample.counts_rows)[:1]]


def _meanings(columns: Sequence[Column]) -> dict[str, Meaning]:
    """Without what says nothing: a key that holds the whole record, or a system's own prefix."""
    targets: dict[Path, set[str]] = defaultdict(set)
    for column in columns:
        if (
            isinstance(key := column.path[-1], str)
            and (meaning := meaning_of(key)).certainty is Certainty.SURE
        ):
            targets[column.path[:-1]] |= {meaning.target} & {*FIELDS, *DATING}
    outer = [path for path, found in targets.items() if TITLE.name in found and len(found) > 2]
    wrapper = () if TITLE.name in targets[()] else min(outer, key=len, default=())
    counts = Counter(word for column in columns for word in set(words_in(column.wording)[:3][:-1]))
    idle = {UNKNOWN, "other", "content", "museum", "description", "date"}
    often = (word for word, count in counts.items() if count >= max(3, 0.6 * len(columns)))
    common = frozenset(word for word in often if meaning_of(word).senses <= idle)
    inner = (
        Column(one.name, one.path[len(wrapper) :]) if one.path[: len(wrapper)] == wrapper else one
        for one in columns
    )
    return {column.name: _in_any_language(column.wording, common) for column in inner}


def _in_any_language(name: str, common: frozenset[str]) -> Meaning:
    """ "Medium French" is as surely the medium as "Medium" is."""
    whole, bare = meaning_of(name, common), meaning_of(split_language(name)[0], common)
    return bare if bare.is_sure and bare.target in FIELDS and whole.target == bare.target else whole
