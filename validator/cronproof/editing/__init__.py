"""Change users' YAML and JSON files in place, and prove what the change does to all that they deploy."""
