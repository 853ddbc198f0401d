"""The command that runs jobs on their schedules."""
