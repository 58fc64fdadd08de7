"""One module for each format. `modeling.formats.registry` lists them."""
