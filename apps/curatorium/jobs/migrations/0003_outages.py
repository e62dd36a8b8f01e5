from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_worker_fits_pangea"),
    ]

    operations = [
        migrations.AddField(model_name="job", name="trouble", field=models.TextField(blank=True)),
        migrations.AddField(model_name="job", name="trouble_at", field=models.DateTimeField(null=True)),
        migrations.AddField(
            model_name="job", name="retry_at", field=models.DateTimeField(db_index=True, null=True)
        ),
        migrations.AddField(model_name="job", name="delays", field=models.IntegerField(default=0)),
    ]
