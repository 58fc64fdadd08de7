"""The demo project, whose data is model-written and model-labelled."""
