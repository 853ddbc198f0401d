"""Updating a table of a SQLite, PostgreSQL or MySQL database."""
