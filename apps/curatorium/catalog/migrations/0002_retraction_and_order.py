from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="claim",
            options={"ordering": ["position", "pk"]},
        ),
        migrations.AddField(
            model_name="claim",
            name="position",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="claim",
            name="retracted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="object",
            name="emptied",
            field=models.JSONField(default=list),
        ),
    ]
