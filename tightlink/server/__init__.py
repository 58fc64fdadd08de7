"""What `tightlink serve` runs: the web server, and the workers that it keeps alive."""
