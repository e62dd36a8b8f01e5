"""Where a model server's key is to be found in a site's home."""

from curatorium.core.encryption import decrypted


def files_holding(text, home):
    return [one.name for one in home.rglob("*") if one.is_file() and text.encode() in one.read_bytes()]


def key_in(site, settings):
    settings.SECRET_KEY = (site.folder / "home" / "secret_key").read_text()
    ((stored,),) = site.query("SELECT api_key FROM proposals_profile WHERE name = 'Served'")
    assert decrypted(stored) not in stored
    return decrypted(stored)
