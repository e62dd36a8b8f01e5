"""Reading which country an open-ended reply names."""

import re
from functools import cache

from curatorium.evaluation.benchmarks.probe.countries import code_of, countries, name_of
from curatorium.evaluation.benchmarks.probe.settings import WORDING
from curatorium.terms.denials import asserted_in
from curatorium.terms.options import plain
from curatorium.terms.phrases import UNSPACED, Phrases, words_of
from curatorium.terms.places import Kind, read_places
from curatorium.terms.places.gazetteer import all_places

# Usual names that Babel does not give first.
_ALSO = {
    "US": "USA, U S A, United States of America, EE UU, США",
    "GB": "UK, U K, Britain, Great Britain, England, Scotland, Wales, Northern Ireland",
    "AE": "UAE",
    "NL": "Holland",
    "CZ": "Czech Republic",
    "CD": "Democratic Republic of the Congo, Democratic Republic of Congo, DR Congo",
    "CG": "Republic of the Congo",
    "HK": "Hong Kong",
    "MO": "Macao, Macau",
    "MM": "Burma",
}
# Other places whose names hold a country's.
_ELSEWHERE = (
    "New Mexico, Gulf of Mexico, New Jersey, New England, New South Wales, New Guinea, Jordan River, "
    "River Jordan, Niger River, Lake Chad, Sea of Japan, South China Sea, Inner Mongolia, Little India"
)
_EITHER = re.compile(r"\b(?:or|and|o|ou|или|أو|या|au)\b|/|或")
_LAST_WORD = re.compile(rf"[^\W{UNSPACED}]+$")


@cache
def _names(language: str) -> Phrases[str]:
    names: Phrases[str] = Phrases()
    for place in all_places():
        if place.kind is Kind.COUNTRY and place.code in countries():
            names.put(words_of(place.name), place.code)
    for code in countries():
        for one in ("en", language):
            names.put(words_of(name_of(code, one)), code)
    for code, listed in {**_ALSO, "": _ELSEWHERE}.items():
        names.put_all(listed, code)
    return names


def read_country(reply: str, language: str = "en", truncated: bool = False) -> str | None:
    """The code of the one country that the reply names, or in which the place that it only names lies."""
    text = plain(reply)
    if truncated:  # "Niger" may be the start of "Nigeria"
        text = _LAST_WORD.sub("", text)
    text = asserted_in(text)
    named = {code for _, code in _names(language).scan(words_of(text)) if code}
    if not _EITHER.search(text):  # "Hong Kong, China" is one answer
        named -= {state for code in named for state in countries()[code].never_beside}
    if named:
        return named.pop() if len(named) == 1 else None
    filler = words_of(" ".join([*WORDING["en"].values(), *WORDING[language].values()]))
    # "A Greek temple" may stand in Italy, so a town or a people counts only as the whole reply.
    return code_of(text) if set(read_places(text).unread) <= set(filler) else None
