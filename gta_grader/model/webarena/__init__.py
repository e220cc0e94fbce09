"""Tasks on live sites, as WebArena sets them: addresses, what is read from a page, and the state that is kept."""
