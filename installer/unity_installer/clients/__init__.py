"""`unity client`: Unity's hooks in the user settings of other coding agents."""
