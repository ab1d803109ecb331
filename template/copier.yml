_min_copier_version: "9.19"
_envops:
  undefined: jinja2.StrictUndefined
  keep_trailing_newline: true
  trim_blocks: true
  lstrip_blocks: true
_exclude: [/copier.yml, /laws.yml, __pycache__, "*.pyc", .DS_Store, "~*", "*~", .env]

# Unity answers these itself.
shared:
  type: bool
  help: Does the team commit .claude/?
  default: false
laws:
  type: json
  help: The LAWs, as read from laws.yml
  default: []
