from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evidence", "0001_initial")]
    operations = [
        migrations.RemoveField("redaction", "whole_picture"),
        migrations.AddField("redaction", "sharp_background", models.BooleanField(default=False)),
    ]
