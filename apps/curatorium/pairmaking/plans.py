"""What was asked for."""

from dataclasses import dataclass, field

WIKIDATA_OPTION, COMMONS_OPTION = "wikidata_api", "commons_api"
ADDRESSES = {
    WIKIDATA_OPTION: "https://www.wikidata.org/w/api.php",
    COMMONS_OPTION: "https://commons.wikimedia.org/w/api.php",
}


@dataclass(frozen=True)
class Plan:
    languages: list[str]
    limit: int | None = None
    seed: int = 0
    refine: bool = True
    filter: bool = True

    # From a collection's claims.
    words: str = ""
    include_imported: bool = False
    catalogue_language: str = "en"  # of claims that state none

    # From Wikidata: through its API, unless there is a dump.
    wikidata: bool = False
    dump: str = ""
    offline: bool = False  # labels come from the dump too, and no image is fetched
    countries: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    addresses: dict[str, str] = field(default_factory=dict)
