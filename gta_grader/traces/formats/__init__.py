"""A reader for each harness's records. Each takes the records, a `Builder` and the `Source`."""
