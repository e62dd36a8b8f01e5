from typing import Any

from django.core import signing
from django.db import migrations
from django.utils import timezone

SALT = "django.contrib.sessions.SessionStore"
BACK_END = "django.contrib.auth.backends.ModelBackend"


def keep_people_signed_in(apps: Any, _: Any) -> None:
    """A session names the back end that signed it in, and Django ignores it once that is gone."""
    sessions = apps.get_model("sessions", "Session").objects.filter(expire_date__gt=timezone.now())
    for session in sessions:
        try:
            data = signing.loads(session.session_data, salt=SALT)
        except signing.BadSignature:
            continue  # made under another secret key, so it signs nobody in
        if "_auth_user_backend" in data:
            data["_auth_user_backend"] = BACK_END
            session.session_data = signing.dumps(data, salt=SALT, compress=True)
            session.save(update_fields=["session_data"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_user_revocations"), ("sessions", "0001_initial")]

    operations = [
        migrations.RunPython(keep_people_signed_in, migrations.RunPython.noop),
        migrations.DeleteModel(name="SignInFailure"),
    ]
