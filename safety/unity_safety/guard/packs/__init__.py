"""Rule packs: what is known about services' command lines, as YAML. docs/guard-packs.md has the format."""
