"""Making new questions and answers from facts, as CulturalGround was made."""
