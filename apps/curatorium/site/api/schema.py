"""The API's description of itself."""

from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from curatorium.core.accounts.api import HasRole
from curatorium.core.accounts.roles import Permission


class Schema(SpectacularJSONAPIView):
    permission = Permission.VIEW
    permission_classes = [HasRole]


urlpatterns = [path("schema/", Schema.as_view())]
