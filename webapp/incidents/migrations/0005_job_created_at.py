from django.db import migrations, models
from django.db.models.functions import Now


class Migration(migrations.Migration):
    dependencies = [("incidents", "0004_job_turns_and_setbacks")]

    operations = [
        migrations.AddField(model_name="job", name="created_at", field=models.DateTimeField(db_default=Now())),
    ]
