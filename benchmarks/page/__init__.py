"""The wall's page, in a real browser."""
