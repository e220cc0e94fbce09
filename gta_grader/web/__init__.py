"""Agents on web pages: one shared browser, observation, actions, and forms served on loopback."""
