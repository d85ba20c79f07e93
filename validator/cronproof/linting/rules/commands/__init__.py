"""What a container runs: its command line and its shell scripts."""
