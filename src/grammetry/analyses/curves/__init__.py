"""From word geometry to cID and cII curves, and their correlations."""
