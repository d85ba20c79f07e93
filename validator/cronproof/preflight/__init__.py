"""Whether a job can start in a cluster, asked before its first slot."""
