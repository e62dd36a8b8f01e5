from django.db import migrations


class Migration(migrations.Migration):
    # Earlier migrations of other apps know the model by its first name.
    dependencies = [
        ("catalog", "0004_withhold_stored_objects"),
    ]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("View", "ObjectImage"),
                migrations.AlterModelTable("ObjectImage", "catalog_view"),
            ]
        )
    ]
