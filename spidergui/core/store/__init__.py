"""The SQLite file beside a job: its schema, and every query on it."""
