from django.urls import path

from curatorium.site.access import log, sign_on

app_name = "access"
urlpatterns = [
    path("sign-on/", sign_on.start, name="sign_on"),
    path("sign-on/callback/", sign_on.finish, name="signed_on"),
    path("sign-on/confirm/", sign_on.confirm, name="confirm"),
    path("log/", log.log, name="log"),
]
