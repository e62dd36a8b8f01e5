"""The API's routes that span packages. Each module here is gathered by `curatorium.site.urls`."""
