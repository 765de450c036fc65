"""All that a store holds: taken out of it, kept in a file, and merged into another store."""
