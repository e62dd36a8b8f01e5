"""How well values are matched to a vocabulary, and how quickly concepts are suggested.

python -m bench.vocabularies matching nmvw_thesaurus.json.zip [--part development] [--met objects.csv]
python -m bench.vocabularies speed nmvw_thesaurus.json.zip [--concepts 500000] [--database URL]
"""

import argparse
import csv
import json
import random
import statistics
import string
import time
import zipfile
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from bench.own_site import command, own_site

Thesaurus = dict[str, dict[str, Any]]
FIELDS = {"Cultuur": "culture", "Geografie": "origin"}  # its other schemes go together, as terms


def read_thesaurus(path: Path) -> Thesaurus:
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("nmvw_thesaurus.json"))


def load(home: Path, field: str, rows: list[tuple[str, str, list[str], str]]) -> None:
    with (path := home / "vocabulary.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["uri", "label", "alternatives", "broader"])
        writer.writerows((uri, label, "|".join(others), broader) for uri, label, others, broader in rows)
    command("vocabulary", "add", field, path, "--field", field)


def misspelt(label: str, draw: random.Random) -> str:
    """One letter, anywhere, is dropped, added, changed, doubled or swapped with the next."""
    at = draw.choice([at for at, letter in enumerate(label) if letter.isalpha()] or [0])
    start, letter, rest, other = label[:at], label[at], label[at + 1 :], draw.choice(string.ascii_lowercase)
    slips = [rest, other + letter + rest, other + rest, letter * 2 + rest, rest[:1] + letter + rest[1:]]
    return start + draw.choice([slip for slip in slips if (start + slip).lower() != label.lower()])


def line(name: str, counts: Counter[str]) -> None:
    clear = counts["right"] + counts["wrong"]
    print(
        f"{name:34} {counts['values']:6,} values  clear {clear / counts['values']:6.1%}  "
        f"right {counts['right'] / max(clear, 1):6.1%} ({counts['wrong']:,} wrong)  "
        f"among the candidates {counts['offered'] / counts['values']:6.1%}"
    )


def matching(home: Path, thesaurus: Thesaurus, part: str, show: int) -> None:
    """A third of the concepts are for development. Of each part, a tenth are left out of the vocabulary."""
    from curatorium.catalog.vocabularies.matching import match

    rows, cases = defaultdict(list), defaultdict(list)
    for uri, concept in thesaurus.items():
        field, draw = FIELDS.get(concept["scheme"], "medium"), random.Random(uri)
        label, others = (
            concept["prefLabel"].strip(),
            [one.strip() for one in concept["altLabel"] if one.strip()],
        )
        is_asked = (zlib.crc32(uri.encode()) % 3 == 0) == (part == "development")
        if is_asked and draw.random() < 0.1:
            cases[field].append(("absent concepts", label, uri))
            continue
        unseen = [one for one in others if is_asked and draw.random() < 0.1]
        kept = [one for one in others if one not in unseen]
        rows[field].append((uri, label, kept, ""))
        if is_asked:
            cases[field] += [("alternative labels", one, uri) for one in kept]
            cases[field] += [("unseen alternative labels", one, uri) for one in unseen]
            cases[field].append(("misspellings", misspelt(draw.choice([label, *kept]), draw), uri))
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for field in rows:
        load(home, field, rows[field])
        found = match(field, (text for _, text, _ in cases[field]))
        for kind, text, uri in cases[field]:
            one = found[text]
            outcome = "unclear" if not one.concept else "right" if one.concept.uri == uri else "wrong"
            marks = [
                "values",
                outcome,
                *["offered"] * any(each.concept.uri == uri for each in one.candidates),
            ]
            is_known = kind in ("alternative labels", "misspellings")
            for name in [kind, "everything", *["both of those", f"  {field}"] * is_known]:
                tallies[name].update(marks)
            if show and outcome == "wrong" and tallies[kind]["wrong"] % show == 0:
                print(f"{kind}: {text} → {one.concept}, for {thesaurus[uri]['prefLabel']}")
    for name in ("alternative labels", "misspellings", "both of those", *(f"  {field}" for field in rows)):
        line(name, tallies[name])
    for name in ("unseen alternative labels", "absent concepts", "everything"):
        line(name, tallies[name])


def met_cultures(home: Path, thesaurus: Thesaurus, objects: Path) -> None:
    """Against all the thesaurus's cultures. There is no key, so each match is printed to be read."""
    from curatorium.catalog.vocabularies.matching import match

    cultures = {uri: one for uri, one in thesaurus.items() if one["scheme"] == "Cultuur"}
    load(home, "culture", [(uri, one["prefLabel"], one["altLabel"], "") for uri, one in cultures.items()])
    with objects.open(encoding="utf-8") as file:
        uses = Counter(row["culture"] for row in csv.DictReader(file) if row["culture"])
    values, held = Counter[str](), Counter[str]()
    for text, one in sorted(match("culture", uses).items()):
        outcome = "clear" if one.concept else "unclear" if one.candidates else "none"
        values[outcome] += 1
        held[outcome] += uses[text]
        print(outcome, text, one.concept or "", sep="\t")
    print(f"The Met's cultures: {len(uses)} values {dict(values)}, on {uses.total()} objects {dict(held)}")


def speed(home: Path, thesaurus: Thesaurus, size: int) -> None:
    """The desk's whole request, for each keystroke of a label. The first size is the yardstick."""
    from django.test import Client

    from curatorium.catalog.models import Collection
    from curatorium.catalog.vocabularies.editions import Entry, store_edition
    from curatorium.catalog.vocabularies.models import Vocabulary
    from curatorium.core.accounts.actions import add_user
    from curatorium.core.batches import collecting_rarely

    command("vocabulary", "list")  # which migrates
    draw, names = random.Random(0), [one["prefLabel"].strip() for one in thesaurus.values()]
    words = [name for name in names if name.isalpha()]
    (client := Client(HTTP_HOST="localhost")).force_login(add_user("bench", "curator"))
    address = f"/review/terms/{Collection.objects.create(name='Bench').pk}/"
    for field, count in (("culture", 5000), ("origin", size)):
        entries = [
            Entry(
                f"https://t.example/{field}/{at}",
                [[draw.choice(names) if at % 2 else " ".join(draw.choices(words, k=2)), "en"]],
                [[draw.choice(words), "nl"]] * (at % 3 == 0),
                broader=[f"https://t.example/{field}/{at // 20}"] * (at > 0),
            )
            for at in range(count)
        ]
        began = time.perf_counter()
        with collecting_rarely():
            store_edition(Vocabulary.objects.create(name=field, fields=[field]), entries)
        stored, times = time.perf_counter() - began, []
        labels = [one.preferred[0][0] + draw.choice(["", ", sa"]) for one in draw.sample(entries, 40)]
        del entries
        working = time.process_time()
        for typed in ["warm", *(label[:end] for label in labels for end in range(1, len(label) + 1))]:
            began = time.perf_counter()
            assert client.get(address, {"field": field, "q": typed}).status_code == 200
            times.append(1000 * (time.perf_counter() - began))
        cuts = statistics.quantiles(times[1:], n=100)
        print(
            f"{count:9,} concepts, stored in {stored:.0f} s. {len(times) - 1} keystrokes: "
            f"median {cuts[49]:.1f} ms, 95th percentile {cuts[94]:.1f}, 99th {cuts[98]:.1f}, "
            f"mean processor time {1000 * (time.process_time() - working) / len(times):.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["matching", "speed"])
    parser.add_argument("thesaurus", type=Path)
    parser.add_argument("--part", choices=["development", "test"], default="test")
    parser.add_argument("--met", type=Path, help="match this file's cultures instead")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print every Nth wrong match")
    parser.add_argument("--concepts", type=int, default=500_000)
    parser.add_argument("--database", default="", help="an empty PostgreSQL database")
    given = parser.parse_args()
    thesaurus = read_thesaurus(given.thesaurus)
    with own_site(database=given.database) as home:
        if given.what == "speed":
            speed(home, thesaurus, given.concepts)
        elif given.met:
            met_cultures(home, thesaurus, given.met)
        else:
            matching(home, thesaurus, given.part, given.show)


if __name__ == "__main__":
    main()
