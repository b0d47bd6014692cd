"""The paper's claims, their decision rules and the verdicts."""
