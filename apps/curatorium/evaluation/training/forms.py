"""Choosing what to train on, and how."""

from dataclasses import fields
from typing import Any

from django import forms

from curatorium.catalog.queries import active_fields
from curatorium.core.accounts.models import User
from curatorium.datasets.models import Snapshot
from curatorium.datasets.snapshots.queries import frozen_snapshots
from curatorium.evaluation.training.actions import start_training
from curatorium.evaluation.training.models import Training
from curatorium.evaluation.training.plans import METHODS, MOST, USUAL_RATES, WORDINGS, Plan
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import choose_model, default_for

_FIRST = ("name", "snapshot", "base", "benchmarks")


def _count(name: str, label: str, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, min_value=1, max_value=MOST[name], initial=getattr(Plan, name), help_text=help_text
    )


class TrainingForm(forms.Form):
    name = forms.CharField(
        label="Name of the tuned model", max_length=100, widget=forms.TextInput({"dir": "auto"})
    )
    snapshot = forms.ModelChoiceField(Snapshot.objects.none(), label="Learn from", empty_label=None)
    base = forms.ModelChoiceField(Profile.objects.none(), label="Start from", required=False)
    benchmarks = forms.ModelMultipleChoiceField(
        Snapshot.objects.none(),
        label="Also score on",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A snapshot of other material shows whether the model has lost anything.",
    )
    taught = forms.MultipleChoiceField(
        label="Fields",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="All, if none is ticked.",
    )
    wording = forms.ChoiceField(label="Answers", choices=WORDINGS.items(), initial=Plan.wording)
    method = forms.ChoiceField(choices=METHODS.items(), initial=Plan.method)
    epochs = _count("epochs", "Epochs", "How often it sees each example.")
    batch = _count("batch", "Batch", "Images in each step.")
    learning_rate = forms.FloatField(
        required=False,
        help_text="If empty, {lora:g} for LoRA and {full:.5f} otherwise.".format(**USUAL_RATES),
    )
    rank = _count("rank", "Rank", "The size of LoRA's adapters.")
    processes = _count("processes", "Processes", "One for each of the worker's GPUs.")
    judge = forms.BooleanField(
        label="Ask the judge model about answers that the rules cannot score", required=False, initial=True
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self._user, snapshots = user, frozen_snapshots(user).defer("recipe", "checksums")
        self.snapshot_count = len(snapshots[:2])
        offered: dict[str, Any] = self.fields
        offered["snapshot"].queryset = offered["benchmarks"].queryset = snapshots
        offered["base"].empty_label = f"The default: {default_for(Profile.Use.PROPOSING).model_name}"
        offered["base"].queryset = Profile.objects.filter(use=Profile.Use.PROPOSING).order_by("name")
        offered["taught"].choices = [(field.name, field.label) for field in active_fields()]
        if self.snapshot_count < 2:
            del offered["benchmarks"]

    @property
    def first(self) -> dict[str, Any]:
        return {
            "visible_fields": [one for one in self if one.name in _FIRST],
            "non_field_errors": self.non_field_errors(),
        }

    @property
    def further(self) -> dict[str, Any]:
        return {"visible_fields": [one for one in self if one.name not in _FIRST]}

    def start(self) -> Training:
        given = self.cleaned_data | {"fields": self.cleaned_data["taught"]}
        plan = Plan(**{one.name: given[one.name] for one in fields(Plan) if one.name in given})
        base = choose_model(given["base"].name if given["base"] else "")
        return start_training(
            given["name"], given["snapshot"], base, plan, self._user, given.get("benchmarks", ())
        )
