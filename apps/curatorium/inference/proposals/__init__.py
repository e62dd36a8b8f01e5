"""Model profiles, prompts, runs and what they propose."""
