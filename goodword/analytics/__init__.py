"""The formulas, and each question with its typed result."""
