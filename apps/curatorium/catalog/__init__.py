"""Collections, objects, images, and the claims made about them."""
