"""Which model turns images into vectors."""

# The first that loads is used, until an admin chooses another. docs/figures.md compares them.
DEFAULT_ENCODERS = ("google/siglip2-base-patch16-224", "facebook/dinov2-small")
