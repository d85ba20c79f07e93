"""Three scheduled jobs whose effects happen once, however often Kubernetes runs them."""
