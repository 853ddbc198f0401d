"""Scheduled runs: when jobs are due, running them unattended, and their exports."""
