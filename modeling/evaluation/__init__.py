"""Measuring a linker, and the audit sample that keeps the live curve honest."""
