"""From a dispatch to a pull request: `proposal` says what it is, and `publish` sends it by `hosted` or `agit`."""
