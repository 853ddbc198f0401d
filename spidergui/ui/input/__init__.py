"""Starting a job from a spreadsheet."""
