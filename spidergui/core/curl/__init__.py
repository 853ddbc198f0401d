"""Paste as cURL: from a command that a browser copied to a job."""
