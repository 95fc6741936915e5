from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("casework", "0002_search_has_asked")]

    operations = [migrations.AddField("recording", "zone_is_assumed", models.BooleanField(default=False))]
