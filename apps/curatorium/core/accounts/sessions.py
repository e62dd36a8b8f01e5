"""Django's own sessions and sign-in, with the two queries that every page makes prepared."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from curatorium.core.accounts.models import User
from curatorium.core.prepared import Prepared, Slot
from curatorium.terms.text import storable


@Prepared
def _session(key: Slot) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key)


@Prepared
def _active_user(pk: Slot) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        session = _session.first(storable(self.session_key or ""))
        if session and session.expire_date > timezone.now():
            return session
        self._session_key = None
        return None


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return _active_user.first(user_id)
