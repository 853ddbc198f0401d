"""Rules from example values: learned, repaired, or drawn from a selection or a detail page."""
