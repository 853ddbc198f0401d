"""The cleaning steps that turn a cell's text into a number, a date or plainer text."""
