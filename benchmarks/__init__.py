"""prsolve beside its peers. Run `python -m benchmarks FOLDER [NAME...]`."""
