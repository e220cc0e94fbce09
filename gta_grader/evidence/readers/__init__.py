"""One module for each family of formats. See `kinds.Kind` for what a reader provides."""
