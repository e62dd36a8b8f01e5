from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workbench", "0003_mend_pairs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField("pairreservation", "user", "reserved_by"),
        migrations.RenameField("pairreservation", "until", "reserved_until"),
        migrations.AlterField(
            "pairreservation",
            "reserved_by",
            models.ForeignKey(
                settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
            ),
        ),
        migrations.AlterField("pairreservation", "reserved_until", models.DateTimeField(null=True)),
        migrations.AddField("pairreservation", "reserved_ahead", models.BooleanField(default=False)),
    ]
