"""The Data tab: the rows, and the saved page behind each cell."""
