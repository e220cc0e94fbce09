"""Deciding a leaf by code."""

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.registry import check_class, parse_check

__all__ = ["Check", "Finding", "check_class", "parse_check"]
