"""`unity board`: one page to see a project's sessions, tasks and usage, and to work in them."""
