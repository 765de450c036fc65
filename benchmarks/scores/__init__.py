"""How well the scores agree with people, and what they cost."""
