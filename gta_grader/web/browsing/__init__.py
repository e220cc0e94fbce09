"""A live site as an agent meets it: pages as text, actions, a gate on requests, and the way back to a page."""
