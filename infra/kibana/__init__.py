"""Kibana's data views, saved searches and dashboard, and their importer."""
