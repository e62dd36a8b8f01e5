"""Asking which country a picture is from, in settings that should not change the answer."""
