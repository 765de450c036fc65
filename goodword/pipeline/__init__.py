"""The steps that change the store. Both runners call them, and neither has its own."""
