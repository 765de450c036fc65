"""The watched brands, and matching posts to them."""
