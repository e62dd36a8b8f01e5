"""The review pages. Each module holds the views of one."""
