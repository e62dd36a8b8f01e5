"""The choices with which a run is started in the browser."""

from typing import Any, Protocol

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy

from curatorium.catalog.models import Collection, Object
from curatorium.catalog.queries import active_fields, collections_of
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, place_name
from curatorium.inference.proposals.actions import start_run
from curatorium.inference.proposals.models import NO_MODEL, Profile, Run
from curatorium.inference.proposals.profiles import ModelChoice, choose_model
from curatorium.inference.proposals.queries import covered
from curatorium.inference.proposals.selection import regions, select_objects, selection_in
from curatorium.inference.proposals.spending import estimate

MOST_COUNTED = 10_000


class Within(Protocol):
    """A selection made while browsing, which the form narrows further."""

    @property
    def description(self) -> str: ...

    def of(self, objects: QuerySet[Object]) -> QuerySet[Object]: ...

    def collections_of(self, user: User) -> QuerySet[Collection]: ...


class RunForm(forms.Form):
    collection = forms.ModelChoiceField(
        Collection.objects.none(), label=Message("Collection"), to_field_name="name", empty_label=None
    )
    q = forms.CharField(
        label=Message("With the words"),
        required=False,
        max_length=300,
        widget=forms.TextInput({"dir": "auto"}),
    )
    region = forms.ChoiceField(label=Message("Region"), required=False)
    missing = forms.ChoiceField(label=Message("Not recorded"), required=False)
    field = forms.MultipleChoiceField(
        label=Message("Only these fields"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=Message("With none ticked it proposes them all, but no title for an object that has one."),
    )
    limit = forms.IntegerField(
        label=Message("At most"),
        required=False,
        min_value=1,
        max_value=2**31 - 1,
        widget=forms.NumberInput({"placeholder": gettext_lazy("All")}),
    )
    new = forms.BooleanField(label=Message("Only objects not proposed before"), required=False, initial=True)
    profile = forms.ModelChoiceField(
        Profile.objects.filter(use=Profile.Use.PROPOSING).order_by("name"),
        label=Message("Model"),
        required=False,
        empty_label=Message("The default"),
    )
    without_model = forms.BooleanField(
        label=Message("Ask no model: use the other evidence alone"), required=False
    )
    evidence = forms.ChoiceField(
        label=Message("Evidence"),
        choices=[
            (Run.Evidence.ALL, Message("The record and every view")),
            (Run.Evidence.IMAGE, Message("The first image only")),
        ],
        required=False,
    )
    memory = forms.BooleanField(
        label=Message("Draw on similar catalogued objects"), required=False, initial=True
    )
    memory_from = forms.ModelChoiceField(
        Collection.objects.none(),
        label=Message("Similar objects from"),
        to_field_name="name",
        required=False,
        empty_label=Message("The same collection"),
    )
    judge_at_once = forms.BooleanField(
        label=Message("Judge each proposal at once"), required=False, initial=True
    )

    def __init__(self, user: User, within: Within, data: Any = None, initial: Any = None) -> None:
        super().__init__(data, initial=initial)
        self.user, self.within = user, within
        fields: dict[str, Any] = self.fields
        fields["collection"].queryset = within.collections_of(user)
        fields["memory_from"].queryset = collections_of(user)
        fields["new"].initial = not within.description
        fields["region"].choices = [("", Message("Any")), *((name, place_name(name)) for name in regions())]
        fields["field"].choices = [(one.name, one.label) for one in active_fields()]
        fields["missing"].choices = [("", Message("No matter")), *fields["field"].choices]

    def _objects(self) -> QuerySet[Object]:
        return self.within.of(select_objects(self.cleaned_data["collection"], self.cleaned_data))

    def count(self) -> int:
        """How many objects the run would cover, counted no further than one past MOST_COUNTED."""
        most = min(self.cleaned_data["limit"] or MOST_COUNTED + 1, MOST_COUNTED + 1)
        return covered(self._objects(), self.cleaned_data["evidence"])[:most].count()

    def _model(self) -> ModelChoice:
        if self.cleaned_data["without_model"]:
            return ModelChoice({"model": NO_MODEL})
        profile = self.cleaned_data["profile"]
        return ModelChoice(profile.engine, profile) if profile else choose_model()

    def estimate(self, objects: int) -> str:
        fields, profile = self.cleaned_data["field"] or active_fields(), self._model().profile
        return estimate(profile, objects, len(fields)) if profile else ""

    def start(self) -> Run:
        given = self.cleaned_data
        return start_run(
            given["collection"],
            self._objects(),
            self._model(),
            self.user,
            selection=selection_in({**given, "within": self.within.description}),
            limit=given["limit"],
            fields=given["field"],
            evidence=given["evidence"],
            memory=given["memory"],
            memory_from=given["memory_from"],
            judge_at_once=given["judge_at_once"],
        )
