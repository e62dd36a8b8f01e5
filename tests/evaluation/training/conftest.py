from tests.support.training import snapshot, tiny  # noqa: F401
