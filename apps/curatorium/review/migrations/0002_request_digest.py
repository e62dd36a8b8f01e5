from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="request_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
    ]
