from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0002_checked_keys")]

    operations = [migrations.AddField("upload", "encoding", models.TextField(blank=True))]
