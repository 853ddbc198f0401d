"""The Design tab: rules beside a live preview."""
