"""The queue of proposals that wait for a person, and the decisions made on them."""
