"""One bundle over HTTP, with no database: a link endpoint and the Reconciliation API."""
