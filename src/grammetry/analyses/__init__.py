"""One package for each question that is asked of the measured words."""
