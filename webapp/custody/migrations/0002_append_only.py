from django.db import migrations

# Truncation is let through only where the users went in the same statement, which is `manage.py flush`.
FORWARD = """
CREATE FUNCTION custody_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' AND NOT EXISTS (SELECT FROM accounts_user) THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'the custody log is append-only' USING ERRCODE = 'integrity_constraint_violation';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON custody_entry FOR EACH ROW EXECUTE FUNCTION custody_refuse();
CREATE TRIGGER never_emptied AFTER TRUNCATE ON custody_entry EXECUTE FUNCTION custody_refuse();
CREATE TRIGGER never_changed BEFORE UPDATE ON custody_detail FOR EACH ROW EXECUTE FUNCTION custody_refuse();
"""


class Migration(migrations.Migration):
    dependencies = [("custody", "0001_initial")]
    operations = [migrations.RunSQL([FORWARD], "DROP FUNCTION custody_refuse CASCADE")]
