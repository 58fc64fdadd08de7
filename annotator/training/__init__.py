"""Model versions, the curve and exports."""
