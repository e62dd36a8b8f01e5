from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="failed",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="job",
            name="failure",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="job",
            name="succeeded",
            field=models.BigIntegerField(default=0),
        ),
    ]
