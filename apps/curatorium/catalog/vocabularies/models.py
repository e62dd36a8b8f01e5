from urllib.parse import quote

from django.conf import settings
from django.db import models
from django.utils.text import slugify

from curatorium.core.jobs.models import Job


class Vocabulary(models.Model):
    name = models.CharField(max_length=100, unique=True)
    fields = models.JSONField(default=list)  # their names
    source = models.TextField(blank=True)  # a file's name, or an address
    service = models.JSONField(default=dict)  # what a service's manifest says. Empty for a file.
    language = models.CharField(max_length=35, blank=True)  # of the wording that the catalogue takes
    edition = models.IntegerField(default=0)  # 0 until it is first loaded whole, and while it is removed
    concept_count = models.IntegerField(default=0)  # without retired ones
    report = models.JSONField(default=dict)  # on the latest edition
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    added_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    loaded = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def base(self) -> str:
        """Begins the URI of a concept whose file gives it none. Added again, a vocabulary gets the same."""
        return f"urn:curatorium:{quote(slugify(self.name, allow_unicode=True) or self.name, safe='')}:"


class Concept(models.Model):
    """A claim names one by its `uri`, so no link depends on this row."""

    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="concepts", db_index=False)
    uri = models.TextField()
    label = models.TextField()  # the preferred one, in the vocabulary's language where it has that
    # Each label is a text and its language, which may be empty.
    preferred = models.JSONField(default=list)
    alternative = models.JSONField(default=list)
    hidden = models.JSONField(default=list)  # misspellings and unwanted words: found, and never shown
    broader = models.JSONField(default=list)  # URIs in the same vocabulary
    links = models.JSONField(default=list)  # URIs of the same concept elsewhere
    note = models.TextField(blank=True)
    retired = models.BooleanField(default=False)  # deprecated, or dropped by a later edition
    replaced_by = models.TextField(blank=True)
    digest = models.CharField(max_length=32, blank=True)  # lets a new edition pass over what is unchanged

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vocabulary", "uri"], name="concept_once")]

    def __str__(self) -> str:
        return self.label

    def label_in(self, language: str) -> str:
        """The preferred label in that language, or else the usual one."""
        return in_language(self.preferred, language) or self.label

    @property
    def language(self) -> str:
        """Of `label`."""
        return next((language for text, language in self.preferred if text == self.label), "")

    @property
    def synonyms(self) -> list[str]:
        """Its preferred and alternative labels, in every language."""
        return list(dict.fromkeys([self.label, *(text for text, _ in self.preferred + self.alternative)]))


def in_language(labels: list[list[str]], language: str) -> str:
    """Failing `en-GB` itself, `en` will do, and the other way round."""
    wanted = language.lower()
    near = (text for text, tag in labels if tag.partition("-")[0] == wanted.partition("-")[0])
    return next((text for text, tag in labels if tag == wanted), next(near, ""))


class Key(models.Model):
    """What a concept is found by. Bytes, so that both databases sort them alike and can scan a prefix."""

    NAME = 0  # a label, with and without its qualifier
    TAIL = 1  # a label from one of its later words on
    URI = 2  # its own, or one of its links
    BROADER = 3  # the URI of a broader concept

    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="+", db_index=False)
    kind = models.SmallIntegerField()
    key = models.BinaryField()
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="keys")

    class Meta:
        indexes = [models.Index(fields=["vocabulary", "kind", "key", "concept"], name="concept_by_key")]


class Lookup(models.Model):
    """A service's answer, kept so that it is asked once. The question itself is not kept."""

    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)
    results = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vocabulary", "digest"], name="lookup_once")]
