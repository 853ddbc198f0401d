"""Rules from example values: learned, mended, or drawn from a selection or a detail page."""
