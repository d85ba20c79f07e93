"""A container's image, variables and memory."""
