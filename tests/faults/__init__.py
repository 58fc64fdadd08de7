"""Faults that strike real processes, while experts label and the linker retrains."""
