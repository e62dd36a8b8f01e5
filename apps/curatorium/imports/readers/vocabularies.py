"""Names for the ids that linked data gives without a label."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def term_list(vocabulary: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(
        files(__package__).joinpath(f"mappings/{vocabulary}.toml").read_text(encoding="utf-8")
    )
