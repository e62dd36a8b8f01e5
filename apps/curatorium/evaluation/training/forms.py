"""Choosing what to train on, and how."""

from dataclasses import fields
from typing import Any

from django import forms

from curatorium.catalog.queries import active_fields
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, number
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
        label=Message("Name of the tuned model"), max_length=100, widget=forms.TextInput({"dir": "auto"})
    )
    snapshot = forms.ModelChoiceField(Snapshot.objects.none(), label=Message("Learn from"), empty_label=None)
    base = forms.ModelChoiceField(Profile.objects.none(), label=Message("Start from"), required=False)
    benchmarks = forms.ModelMultipleChoiceField(
        Snapshot.objects.none(),
        label=Message("Also score on"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=Message("A snapshot of other material shows whether the model has lost anything."),
    )
    taught = forms.MultipleChoiceField(
        label=Message("Fields"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=Message("All, if none is ticked."),
    )
    wording = forms.ChoiceField(label=Message("Answers"), choices=WORDINGS.items(), initial=Plan.wording)
    method = forms.ChoiceField(label=Message("Method"), choices=METHODS.items(), initial=Plan.method)
    epochs = _count("epochs", Message("Epochs"), Message("How often it sees each example."))
    batch = _count("batch", Message("Batch size"), Message("Images in each step."))
    learning_rate = forms.FloatField(
        label=Message("Learning rate"),
        required=False,
        help_text=Message(
            "If empty, %(lora)s for LoRA and %(full)s otherwise.",
            lora=number(USUAL_RATES["lora"], 4),
            full=number(USUAL_RATES["full"], 5),
        ),
    )
    rank = _count("rank", Message("Rank"), Message("The size of LoRA's adapters."))
    processes = _count("processes", Message("Processes"), Message("One for each of the worker's GPUs."))
    judge = forms.BooleanField(
        label=Message("Ask the judge model about answers that the rules cannot score"),
        required=False,
        initial=True,
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self._user, snapshots = user, frozen_snapshots(user).defer("recipe", "checksums")
        self.snapshot_count = len(snapshots[:2])
        offered: dict[str, Any] = self.fields
        offered["snapshot"].queryset = offered["benchmarks"].queryset = snapshots
        offered["base"].empty_label = Message(
            "The default: %(model)s", model=default_for(Profile.Use.PROPOSING).model_name
        )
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
