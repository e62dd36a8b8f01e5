"""The places and cultures in the data files, and how they nest."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path

from curatorium.terms.datafiles import TableLine, read_table
from curatorium.terms.text import fold


class Kind(StrEnum):
    CONTINENT = "continent"
    REGION = "region"  # the broad regions by which scores are sliced
    AREA = "area"  # any other stretch of several countries
    COUNTRY = "country"
    HISTORICAL = "historical"  # a former state or dynasty, or a land that is divided or disputed
    CULTURE = "culture"
    PLACE = "place"  # a province, city or site


@dataclass(eq=False)
class Place:
    name: str
    kind: Kind
    code: str = ""  # ISO 3166 or UN M49, under which Babel knows its name in other languages
    language: str = ""  # a language whose name is also the demonym
    also: list[str] = field(default_factory=list, repr=False)
    within: list["Place"] = field(default_factory=list, repr=False)
    overlaps: list["Place"] = field(default_factory=list, repr=False)

    @property
    def is_broad(self) -> bool:
        return self.kind in (Kind.CONTINENT, Kind.REGION, Kind.AREA)

    @cached_property
    def lineage(self) -> list["Place"]:
        """Itself and all that wholly holds it, following the first parent first."""
        found: list[Place] = []
        waiting = [self]
        while waiting:
            if (place := waiting.pop()) not in found:
                found.append(place)
                waiting += reversed(place.within)
        return found

    @cached_property
    def reach(self) -> list["Place"]:
        """Its lineage, and all that it may lie in: what it or its country or culture overlaps."""
        holders = [self, *(place for place in self.lineage if not place.is_broad)]
        partly = [above for holder in holders for other in holder.overlaps for above in other.lineage]
        return list(dict.fromkeys([*self.lineage, *partly]))

    @property
    def country(self) -> "Place | None":
        return next((place for place in self.lineage if place.kind is Kind.COUNTRY), None)

    @property
    def region(self) -> "Place | None":
        regions = [place for place in self.lineage if place.kind is Kind.REGION]
        if not regions and not self.is_broad:
            regions = [place for place in self.reach if place.kind is Kind.REGION]
        return next(iter(regions), None)

    def touches(self, other: "Place") -> bool:
        """Whether one holds the other, wholly or in part."""
        return other in self.reach or self in other.reach


@cache
def all_places() -> list[Place]:
    """Every place. Among namesakes the likeliest comes first: countries, then cultures."""
    columns = ["within", "overlaps", "also", "code", "language"]
    rows = list(read_table("places", Path(__file__).with_name("data"), ["name", "kind"], columns))
    # A row that repeats a name, kind and parent adds to the earlier row.
    merged: dict[tuple[str, str, str], Place] = {}
    read = [(row, merged.setdefault(_identity(row), _place(row))) for row in rows]
    places = sorted(merged.values(), key=lambda place: list(Kind).index(place.kind))
    by_name = {fold(name): place for row, place in read for name in row.several("also")}
    by_name |= {fold(place.name): place for place in reversed(places)}
    for row, place in read:
        place.also += row.several("also")
        for column, links in (("within", place.within), ("overlaps", place.overlaps)):
            for name in row.several(column):
                if fold(name) not in by_name:
                    raise row.error(f"“{name}”, under “{column}”, is not the name of any place.")
                links.append(by_name[fold(name)])
    for row, place in reversed(read):
        if any(place in parent.lineage for parent in place.within):
            raise row.error(f"“{place.name}” would lie within itself.")
    return places


def _identity(row: TableLine) -> tuple[str, str, str]:
    kind = row["kind"].lower()
    return fold(row["name"]), kind, fold(row["within"]) if kind in (Kind.PLACE, Kind.CULTURE) else ""


def _place(row: TableLine) -> Place:
    if row["kind"].lower() not in list(Kind):
        raise row.error(f"the kind “{row['kind']}” is not one of {', '.join(Kind)}.")
    return Place(row["name"], Kind(row["kind"].lower()), row["code"].upper(), row["language"].lower())
