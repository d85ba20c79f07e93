"""Starting, signalling and freezing a job's attempts: through Kubernetes, or straight under runc."""
