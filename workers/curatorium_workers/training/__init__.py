"""Fine-tuning: the vision encoder stays frozen, and the connector and language model learn."""
