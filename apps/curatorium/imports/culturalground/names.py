"""What CulturalGround's paths say: the country is the folder, and the entity starts the file's name."""

import re
import unicodedata
from functools import lru_cache

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.places import country_of
from curatorium.terms.text import storable

COUNTRIES = [
    "bangladesh",
    "brazil",
    "bulgaria",
    "china",
    "czechia",
    "egypt",
    "ethiopia",
    "france",
    "germany",
    "greece",
    "india",
    "indonesia",
    "iran",
    "ireland",
    "israel",
    "italy",
    "japan",
    "kenya",
    "malaysia",
    "mexico",
    "mongolia",
    "netherlands",
    "nigeria",
    "norway",
    "pakistan",
    "poland",
    "portugal",
    "romania",
    "russia",
    "rwanda",
    "saudi_arabia",
    "singapore",
    "south_korea",
    "spain",
    "sri_lanka",
    "taiwan",
    "tanzania",
    "thailand",
    "turkey",
    "ukraine",
    "united_kingdom",
    "vietnam",
]
ENTITY = re.compile(r"Q\d{1,18}(?![^\W_])")
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # Label Studio puts it before a file's name
_FILE_NAME = re.compile(r"(.+?)\d*(?:_refined|_mcq_vqa|\.tar\.gz|\.tgz|\.tar|\.zip)")


@lru_cache(maxsize=4096)
def country_named(text: str) -> str:
    """The gazetteer's name for `south_korea`. Empty for what is no country."""
    name = text.replace("_", " ").title()
    return name if text in COUNTRIES or not text else country_of(name) or ""


def country_of_file(name: str) -> str:
    """Of one of the files that hold a single country."""
    return country_named(found[1]) if (found := _FILE_NAME.match(name)) else ""


def folder_of(country: str) -> str:
    for folder in COUNTRIES:
        if country_named(folder) == country:
            return folder
    raise Refused(
        Message(
            "CulturalGround has nothing from %(country)s. It has: %(names)s.",
            country=storable(country),
            names=", ".join(COUNTRIES),
        )
    )


def file_of(name: str) -> str:
    """A name without a folder stands for the entity's image of that name in any folder."""
    return name.rpartition("/")[2]


@lru_cache(maxsize=4096)
def read_path(path: str) -> tuple[str, str, str]:
    """The name that an image has under any prefix, its country, and its entity."""
    *folders, file = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    folder = folders[-1] if folders and folders[-1] != "." else ""
    entity = ENTITY.match(file)
    return f"{folder}/{file}" if folder else file, country_named(folder), entity[0] if entity else ""
