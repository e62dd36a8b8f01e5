"""From look-alikes' values and a model's answer to one proposal. Plain Python, with no database."""
