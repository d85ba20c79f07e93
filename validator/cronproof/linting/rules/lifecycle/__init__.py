"""How a run is retried, ended and kept."""
