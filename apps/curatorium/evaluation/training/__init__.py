"""Fine-tuning a model on a snapshot, and comparing it with its base."""
