"""Where zsh differs from Bash. Each class here extends its namesake there."""
