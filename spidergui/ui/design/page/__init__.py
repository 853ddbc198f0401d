"""The Page view: the sample as a browser draws it, or as an outline."""
