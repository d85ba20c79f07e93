"""A report as text, JSON, JUnit or HTML."""
