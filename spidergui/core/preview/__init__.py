"""Trying a job on one page, without following or storing anything."""
