"""The manifest's own keys, names, labels and annotations."""
