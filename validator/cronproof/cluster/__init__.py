"""Work on a live cluster. Needs the `cluster` extra."""
