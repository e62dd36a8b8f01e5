from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SentForm",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("form", models.CharField(db_index=True, max_length=64)),
                ("sent", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("reply", models.BinaryField(null=True)),
            ],
        ),
    ]
