"""Filling in a site's form, which makes the job's [[steps]]."""
