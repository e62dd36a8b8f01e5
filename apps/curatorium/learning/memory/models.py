from django.db import models

from curatorium.catalog.models import Image


class Encoder(models.Model):
    """A model that turns images into vectors. Those of different encoders cannot be compared."""

    name = models.TextField()  # a hub id or a folder
    revision = models.TextField()
    in_use = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name", "revision"], name="encoder_once"),
            models.UniqueConstraint(fields=["in_use"], condition=models.Q(in_use=True), name="one_encoder"),
        ]


class Embedding(models.Model):
    """An image's unit vector. It says nothing of any object's values, which are always read live."""

    encoder = models.ForeignKey(Encoder, models.CASCADE, related_name="embeddings")
    image = models.ForeignKey(Image, models.CASCADE, related_name="embeddings", db_index=False)
    vector = models.BinaryField()  # little-endian float16

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "encoder"], name="embedded_once")]
