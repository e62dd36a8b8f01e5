from django.db import models


class Option(models.Model):
    """A setting that an admin changes in the browser."""

    key = models.CharField(max_length=60, primary_key=True)
    value = models.JSONField()


class SentForm(models.Model):
    """A form that a browser has sent, and the reply to give if it comes again. See sent_forms.py."""

    key = models.CharField(max_length=64, primary_key=True)  # of the form and all that was in it
    form = models.CharField(max_length=64, db_index=True)  # of the page load and the address alone
    sent = models.DateTimeField(auto_now_add=True, db_index=True)
    reply = models.BinaryField(null=True)  # encrypted; None while the request is being answered
