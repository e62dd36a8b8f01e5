"""How far the judge can be trusted, and what it is trusted with."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.queries import open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.statistics import Share
from curatorium.core.translation import Message, percentage, place_name
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import choose_model
from curatorium.judging.models import Calibration
from curatorium.judging.queries import thresholds_of
from curatorium.review import auto_accept, judge_accuracy
from curatorium.review.acceptance_window import audits_needed, lower_bound
from curatorium.review.judge_accuracy import language_in_words
from curatorium.review.models import Stratum
from curatorium.review.queries import HouseRules, house_rules


@requires(Permission.VIEW)
def judge(request: SignedIn) -> HttpResponse:
    audit_only = request.GET.get("sample") == "audit"
    everything, audits = (judge_accuracy.checks(request.user, only) for only in (False, True))
    shown = audits if audit_only else everything
    model = choose_model(use=Profile.Use.JUDGING).engine.get("model", "")
    context = {
        "audit_only": audit_only,
        "latest": judge_accuracy.LATEST,
        "samples": [
            (Message("Blind random audit"), judge_accuracy.confusion_of(audits)),
            (Message("All decisions"), judge_accuracy.confusion_of(everything)),
        ],
        "confusion": judge_accuracy.confusion_of(shown),
        "slices": [
            (Message("Field"), judge_accuracy.confusions_by(shown, lambda one: FIELDS[one.field].label)),
            (
                Message("Region"),
                judge_accuracy.confusions_by(
                    shown, lambda one: place_name(one.region) if one.region else Message("No region recorded")
                ),
            ),
            (
                Message("Language"),
                judge_accuracy.confusions_by(shown, lambda one: language_in_words(one.language)),
            ),
            (
                Message("Judged by"),
                judge_accuracy.confusions_by(shown, lambda one: one.judged_by or Message("Rules")),
            ),
        ],
        "worst": [(FIELDS[one.field], one) for one in judge_accuracy.worst_disagreements(shown)],
        "model": model,
        "is_calibrated": bool(thresholds_of(model)),
        "calibration": Calibration.objects.filter(model=model).order_by("pk").last(),
    }
    return render(request, "judging/judge.html", context)


@requires(Permission.ADMINISTER)
@require_POST
def recalibrate(request: SignedIn) -> HttpResponse:
    try:
        for made in judge_accuracy.recalibrate(request.user, request.POST.get("sample") == "audit"):
            messages.success(
                request,
                Message(
                    "%(model)s is recalibrated from %(basis)s, for new verdicts.",
                    model=made.model,
                    basis=made.basis,
                ),
            )
    except Refused as refusal:
        messages.warning(request, str(refusal))
    return redirect("review:judge")


class RulesForm(forms.Form):
    audit_share = forms.FloatField(
        label=gettext_lazy("Blind audit, in percent of objects"), min_value=0, max_value=100
    )
    second_share = forms.FloatField(
        label=gettext_lazy("Second review, in percent of objects"), min_value=0, max_value=100
    )
    required_precision = forms.FloatField(
        label=gettext_lazy("Precision that auto-accept must show, %"),
        help_text=gettext_lazy("Leave it empty to keep auto-accept off."),
        min_value=50,
        max_value=99.9,
        required=False,
    )
    fill_empty = forms.BooleanField(required=False)

    @classmethod
    def showing(cls, rules: HouseRules) -> "RulesForm":
        shares = {
            name: value for name, value in vars(rules).items() if name != "fill_empty" and value is not None
        }
        return cls(initial={"fill_empty": rules.fill_empty} | {n: f"{v * 100:g}" for n, v in shares.items()})

    def rules(self) -> HouseRules:
        given = self.cleaned_data
        required = given["required_precision"] and round(given["required_precision"] / 100, 6)
        return HouseRules(
            given["second_share"] / 100, given["audit_share"] / 100, required, given["fill_empty"]
        )


@requires(Permission.VIEW)
def policy(request: SignedIn) -> HttpResponse:
    rules = house_rules()
    form = RulesForm.showing(rules)
    if request.method == "POST":
        request.user.require(Permission.ADMINISTER)
        if (form := RulesForm(request.POST)).is_valid():
            try:
                auto_accept.set_house_rules(request.user, form.rules())
                messages.success(request, Message("Saved."))
                return redirect("review:policy")
            except Refused as refusal:
                form.add_error(None, str(refusal))
    strata = open_to(request.user, Stratum.objects.select_related("collection")).in_bulk()
    withdrawal = Job.objects.filter(kind=auto_accept.WITHDRAWAL_JOB).order_by("pk").last()
    context = {
        "rules": rules,
        "required": rules.required_precision
        and percentage(
            rules.required_precision, len(f"{rules.required_precision * 100:g}".partition(".")[2])
        ),
        "needed": rules.required_precision and audits_needed(rules.required_precision),
        "form": form,
        "confidence_to_fill": auto_accept.CONFIDENCE_TO_FILL,
        "slices": [_row(one, strata) for one in auto_accept.standings(rules) if one.slice.stratum in strata],
        "has_decided": auto_accept.policy_submissions().exists(),
        "withdrawal": withdrawal if withdrawal and withdrawal.state != Job.State.DONE else None,
    }
    return render(request, "judging/policy.html", context, status=400 if form.errors else 200)


def _row(standing: auto_accept.Standing, strata: dict[int, Stratum]) -> dict[str, Any]:
    outcomes = [audit.right for audit in standing.audits if audit.right is not None]
    return {
        "slice": standing.slice,
        "stratum": strata[standing.slice.stratum],
        "field": FIELDS[standing.slice.field],
        "language": language_in_words(strata[standing.slice.stratum].language),
        "audited": Share(sum(outcomes), len(outcomes)),
        "waiting": len(standing.audits) - len(outcomes),
        "bound": percentage(int(lower_bound(outcomes) * 1000) / 1000, 1),  # never rounded up
        "acts": standing.window is not None,
    }


@requires(Permission.ADMINISTER)
@require_POST
def withdraw(request: SignedIn) -> HttpResponse:
    auto_accept.withdraw_all(request.user)
    messages.success(request, Message("Auto-accept is off, and its decisions are being undone."))
    return redirect("review:policy")
