"""Runs that repeat with nobody there."""
