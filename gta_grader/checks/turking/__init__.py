"""TurkingBench's check."""
