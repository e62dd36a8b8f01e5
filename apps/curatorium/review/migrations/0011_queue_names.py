from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("review", "0010_replacements")]

    operations = [migrations.AlterField(model_name="namedqueue", name="name", field=models.TextField())]
