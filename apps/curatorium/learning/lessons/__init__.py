"""House rules drawn from repeated corrections, and the sandbox that tries them."""
