"""Terminal output, plots and pages."""
