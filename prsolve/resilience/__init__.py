"""The search for thresholds, verdicts and cores."""
