from django.db import models


class Option(models.Model):
    """A setting that an admin changes in the browser."""

    key = models.CharField(max_length=60, primary_key=True)
    value = models.JSONField()
