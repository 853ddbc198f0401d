"""What the window's commands do. A controller asks its questions, calls the core, and reports."""
