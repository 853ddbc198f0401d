"""Rules for JSON: its records, their columns and its pager."""
