from django.db import migrations, models


class Migration(migrations.Migration):
    """Only the names in Python change."""

    dependencies = [("vqa", "0003_checked_keys"), ("workbench", "0003_mend_pairs")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Shelf", "Bucket"),
                migrations.AlterModelTable("bucket", "vqa_shelf"),
                migrations.AlterField(
                    "bucket",
                    "collection",
                    models.ForeignKey(
                        "catalog.collection", models.CASCADE, related_name="buckets", db_index=False
                    ),
                ),
                migrations.RemoveIndex("pair", "pair_on_shelf"),
                migrations.RenameField("pair", "shelf", "bucket"),
                migrations.AlterField(
                    "pair",
                    "bucket",
                    models.ForeignKey(
                        "vqa.bucket",
                        models.PROTECT,
                        related_name="pairs",
                        db_index=False,
                        db_column="shelf_id",
                    ),
                ),
                migrations.AddIndex("pair", models.Index(fields=["bucket", "id"], name="pair_on_shelf")),
            ]
        )
    ]
