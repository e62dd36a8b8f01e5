"""Encrypts the keys of model servers, and clears what the database's files still hold of them."""

from typing import Any

from django.db import migrations, models

from curatorium.core.encryption import encrypted


def encrypt(apps: Any, editor: Any) -> None:
    profiles, connection = apps.get_model("proposals", "Profile").objects, editor.connection
    for pk, key in list(profiles.values_list("pk", "api_key")):
        profiles.filter(pk=pk).update(api_key=encrypted(key))
    if connection.in_atomic_block:  # a restore, which encrypts keys before it stores them
        return
    # Old rows linger in free pages and in the log, those of deleted profiles too.
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM (FULL, ANALYZE) proposals_profile")
        else:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False  # for VACUUM. One that was cut short can simply run again.
    dependencies = [("proposals", "0004_withdrawn_status")]
    operations = [
        migrations.RunPython(encrypt, migrations.RunPython.noop),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("profile", "api_key", "encrypted_key"),
                migrations.AlterField(
                    "profile", "encrypted_key", models.TextField(blank=True, db_column="api_key")
                ),
            ]
        ),
    ]
