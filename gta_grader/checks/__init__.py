"""Deciding a leaf by code."""

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.each_file import FileCheck, Sighting
from gta_grader.checks.registry import check_class, check_names, parse_check

__all__ = ["Check", "FileCheck", "Finding", "Sighting", "check_class", "check_names", "parse_check"]
