"""Getting a rendered template from where it lives."""
