from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("watching", "0001_initial")]

    operations = [migrations.AddField("source", "any_certificate", models.BooleanField(default=False))]
