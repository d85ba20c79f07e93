"""When the job starts, and what happens when a run is late or still going."""
