"""Scheduling in the window: the form, the list of jobs and the tray."""
