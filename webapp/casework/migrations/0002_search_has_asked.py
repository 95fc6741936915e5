from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("casework", "0001_initial")]

    operations = [migrations.AddField(model_name="search", name="has_asked", field=models.BooleanField(default=False))]
