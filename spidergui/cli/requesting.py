"""The commands that set up a request and its secrets."""
