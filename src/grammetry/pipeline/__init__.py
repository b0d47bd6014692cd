"""The jobs that call the engine for a study, and how any job is run."""
