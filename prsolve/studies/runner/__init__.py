"""What the studies share: configuring solvers, running them, and saving the runs."""
