import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "curatorium.site.settings")
application = get_wsgi_application()
reverse("home")  # imports every view now, so that no request waits for that
gc.freeze()  # or a request now and then waits while the collector walks all that was imported
