from django.db import migrations

CHARGE_UPLOADS = """
INSERT INTO guard_charge (user_id, file_id)
SELECT uploaded_by_id, id FROM incidents_file AS file
WHERE NOT EXISTS (SELECT FROM watching_alert AS alert WHERE alert.case_id = file.case_id)
"""


class Migration(migrations.Migration):
    dependencies = [("guard", "0001_initial"), ("watching", "0001_initial")]

    operations = [migrations.RunSQL(CHARGE_UPLOADS, "DELETE FROM guard_charge")]
