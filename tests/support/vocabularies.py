"""Small vocabularies for tests."""

from curatorium.catalog.vocabularies.editions import Entry, store_edition
from curatorium.catalog.vocabularies.models import Vocabulary

BASE = "https://terms.example.org/"


def concept(key, label, *alternatives, broader="", links=(), **languages):
    """`concept("inuit", "Inuit", "Eskimo", broader="arctic", fr="Inuits")`, whose URI is BASE + "inuit"."""
    return Entry(
        BASE + key,
        preferred=[[label, "en"], *([text, language] for language, text in languages.items())],
        alternative=[[text, "en"] for text in alternatives],
        broader=[BASE + one for one in broader.split()],
        links=list(links),
    )


def add_vocabulary(field, *concepts, name=None):
    """Given the same name again, it stores a new edition."""
    vocabulary, _ = Vocabulary.objects.get_or_create(name=name or field, defaults={"fields": [field]})
    store_edition(vocabulary, concepts)
    return vocabulary
