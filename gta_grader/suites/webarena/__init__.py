"""WebArena's task configs, and the user's settings for the sites that they name."""
