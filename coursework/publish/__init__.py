"""Running notebooks and exporting them. No notebook imports this."""
