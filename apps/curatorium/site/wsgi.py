import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from curatorium.terms.places.names import known_names

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "curatorium.site.settings")
application = get_wsgi_application()
reverse("home")  # imports every view now, so that no request waits for that
known_names()  # or for the gazetteer, which the first decision needs
gc.freeze()  # or a request now and then waits while the collector walks all that was imported
