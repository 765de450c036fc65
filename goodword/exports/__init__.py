"""Rows as CSV, the report and the knowledge graph."""
