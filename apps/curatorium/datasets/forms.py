"""Choosing what goes into an export or a snapshot."""

from collections.abc import Iterable
from typing import Any

from django import forms

from curatorium.catalog.queries import collections_of
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, translated
from curatorium.datasets.recipes import NOT_RECORDED, Recipe, RowEvidence, Trust
from curatorium.datasets.snapshots.balance import DIMENSIONS

FILTERS = {"countries": "country", "languages": "language", "licences": "licence"}


class ExportForm(forms.Form):
    """Names are looked up by the actions, which say what there is to choose from."""

    collection = forms.CharField(required=False)
    within = forms.CharField(required=False)
    format = forms.CharField(required=False)
    imported = forms.BooleanField(required=False)
    repeat = forms.BooleanField(required=False)
    run = forms.CharField(required=False)


class FreezeForm(forms.Form):
    preview = forms.CharField(required=False)  # the count that its sender saw
    name = forms.CharField(required=False)


class SnapshotForm(forms.Form):
    """The buttons of a snapshot's page."""

    copy = forms.CharField(required=False)
    format = forms.CharField(required=False)
    other = forms.CharField(required=False)


class _Ticks(forms.MultipleChoiceField):
    """Its choices come from the last count, so others are valid too."""

    widget = forms.CheckboxSelectMultiple

    def valid_value(self, value: Any) -> bool:
        return True


class RecipeForm(forms.Form):
    collections = _Ticks(
        label=Message("Collections"), error_messages={"required": Message("Choose at least one collection.")}
    )
    reviewed = forms.ChoiceField(
        label=Message("Trust"),
        choices=[(level.value, level.label) for level in (Trust.PERSON, Trust.TWO)],
        initial=Trust.PERSON.value,
        widget=forms.RadioSelect,
    )
    unreviewed = forms.MultipleChoiceField(
        label=Message("Also take, beside all that is reviewed"),
        choices=[(level.value, level.label) for level in (Trust.SOURCE, Trust.AUTO)],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    evidence = forms.ChoiceField(
        label=Message("Show with a field’s question"),
        choices=RowEvidence.choices,
        initial=Recipe.evidence,
        required=False,
        widget=forms.RadioSelect,
    )
    countries = _Ticks(label=Message("Countries"), required=False)
    languages = _Ticks(label=Message("Languages"), required=False)
    licences = _Ticks(label=Message("Licences"), required=False)
    country_cap = forms.IntegerField(
        label=Message("Most training rows for a country"), min_value=1, required=False
    )
    language_cap = forms.IntegerField(
        label=Message("Most training rows for a language"), min_value=1, required=False
    )
    temperature = forms.FloatField(
        label=Message("Temperature"),
        min_value=1,
        max_value=100,
        initial=1,
        required=False,
        help_text=Message(
            "1 keeps every row. At 2, a country or language nine times the usual size keeps a third."
        ),
    )
    within = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        names = list(collections_of(user).values_list("name", flat=True))
        self._offer("collections", ((name, name) for name in names))
        self.has_collections = bool(names)
        if len(names) == 1:
            self.initial.setdefault("collections", names)

    def _offer(self, name: str, choices: Iterable[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, _Ticks)
        field.choices = sorted(choices, key=lambda choice: translated(choice[1]).casefold())

    def offer_filters(self, summary: dict[str, Any]) -> None:
        """What the count met, whether or not a filter then left it out."""
        for name, dimension in FILTERS.items():
            values = {*summary.get("met", {}).get(dimension, ()), *(self[name].value() or ())}
            wording = DIMENSIONS[dimension][1]
            self._offer(
                name,
                ((one, Message("Not recorded") if one == NOT_RECORDED else wording(one)) for one in values),
            )

    @property
    def choices(self) -> list[forms.BoundField]:
        return [self[name] for name in ("collections", "reviewed", "unreviewed", "evidence")]

    @property
    def filters(self) -> list[forms.BoundField]:
        return [self[name] for name in FILTERS if len(self[name]) > 1 or self[name].value()]

    @property
    def thinning(self) -> list[forms.BoundField]:
        return [self[name] for name in ("country_cap", "language_cap", "temperature")]

    @staticmethod
    def initial_for(recipe: Recipe) -> dict[str, Any]:
        reviewed = Trust.PERSON if Trust.PERSON in recipe.admitted else Trust.TWO
        return recipe.as_json() | {"reviewed": reviewed.value, "unreviewed": recipe.trust}

    def recipe(self) -> Recipe:
        given = dict(self.cleaned_data)
        trust = [given.pop("reviewed"), *given.pop("unreviewed")]
        given["temperature"] = given["temperature"] or 1.0
        given["evidence"] = given["evidence"] or Recipe.evidence
        return Recipe(**given, trust=trust)
