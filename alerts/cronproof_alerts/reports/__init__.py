"""The judge's answers as tables or as JSON."""
