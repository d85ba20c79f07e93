"""The proxy between the job and its servers. It runs in this process; a Pod only forwards bytes to it."""
