"""A training set's README, in the form of a Hugging Face dataset card."""

import re
from collections.abc import Iterable, Sequence

import yaml

from curatorium.catalog.splits import SPLITS
from curatorium.datasets.gathering import NO_IMAGE
from curatorium.datasets.snapshots.counting import balance
from curatorium.datasets.writers.contents import CHECKSUMS, CREDITS, PROVENANCE, Contents
from curatorium.terms.languages import base_language

_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~]")
_LIMITS = """\
- An object, and every object that shows the same photograph, is in one split only.
- Rows whose `trust` is `source` or `auto` have not been checked by a person, and those with `auto` are a model's guesses.
- A collection reflects who collected and who catalogued. Read the tables above before taking a score as general.
- Text that looked like a control token is in look-alike brackets, as in ‹image›."""  # noqa: E501


def card(contents: Contents) -> str:
    sections = [
        f"---\n{_front_matter(contents)}---",
        f"# {_plain(contents.name)}",
        f"{contents.layout.purpose} Made with Curatorium.",
        _table(["Selection", ""], [*contents.recipe.terms, *_identity(contents)]),
        "## Use",
        contents.layout.usage,
        f"`sha256sum -c {CHECKSUMS}` checks every file. `croissant.jsonld` describes them for other tools.",
        "## Balance",
        "Each question counts once here, however many turns or rejected answers it has.",
        *(
            _table(
                [part.label, *SPLITS], [(one.label, *map("{:,}".format, one.splits)) for one in part.groups]
            )
            for part in balance(contents.summary)
        ),
        "## Rights",
        f"Each image keeps its own licence. `{CREDITS}` gives its credit, its licence and any Traditional "
        "Knowledge Labels. Where no licence is recorded, none has been granted here.",
        "## Provenance of each row",
        _table(["Column", "Meaning"], PROVENANCE.items()),
        "## Limits",
        _LIMITS,
    ]
    return "\n\n".join(sections) + "\n"


def _front_matter(contents: Contents) -> str:
    matter: dict[str, object] = {
        "pretty_name": contents.name,
        "license": "other",
        "task_categories": ["visual-question-answering"],
        "language": sorted(set(map(base_language, contents.summary["by"]["language"]))),
    }
    if contents.layout.is_parquet:
        files = [{"split": split, "path": paths} for split, paths in contents.files.items()]
        matter["configs"] = [{"config_name": "default", "data_files": files}]
    return yaml.safe_dump(matter, sort_keys=False, width=10**6)


def _identity(contents: Contents) -> list[tuple[str, str]]:
    if not (snapshot := contents.snapshot):
        unpictured = contents.summary["left_out"].get(NO_IMAGE, 0)
        return [
            ("Snapshot", "None: this is the collection as it stood when it was exported"),
            ("Rows left out for want of an image", f"{unpictured:,}"),
        ]
    return [("Frozen", f"{snapshot.taken:%Y-%m-%d %H:%M} UTC"), ("Digest of the rows", snapshot.digest)]


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *(list(map(_plain, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
