"""What a schedule means and when it runs."""
