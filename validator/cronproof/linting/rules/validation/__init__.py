"""What a cluster refuses, now or when it creates the Job or Pod."""
