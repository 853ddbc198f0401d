"""The job: its settings, its rules and its file."""
