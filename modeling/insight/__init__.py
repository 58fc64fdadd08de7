"""What an admin wants to know of a linker beyond its accuracy. docs/dashboard.md gives the methods."""
