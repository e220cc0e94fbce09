"""TurkingBench's task folders, and any other MTurk template with its batch file."""
