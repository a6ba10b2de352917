"""The default model and its card; a package so that it travels in the wheel."""
