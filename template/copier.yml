_min_copier_version: "9.19"
_envops:
  undefined: jinja2.StrictUndefined
  keep_trailing_newline: true
  trim_blocks: true
  lstrip_blocks: true
_exclude:
  - /copier.yml
  - /laws.yml
  - __pycache__
  - "*.pyc"
  - .DS_Store
  - "~*"
  - "*~"
  - .env
  - |
    {% if "workflow" not in parts %}
    /.claude/WORKFLOW.md
    /.claude/agents
    /.claude/commands/review-work.md
    /.claude/commands/sober.md
    /.claude/commands/workflow.md
    /.claude/commands/yolo.md
    /.claude/memory-templates
    /.claude/start.*
    /.claude/templates
    /.claude/unity/reminders.json
    {% endif %}
    {% if "personas" not in parts %}
    /.claude/commands/girlfriend.md
    /.claude/commands/housewife.md
    /.claude/commands/kittycat.md
    /.claude/commands/template.md
    /.claude/commands/unity.md
    /.claude/personas
    {% endif %}
    {% if "dispatch" not in parts %}
    /.claude/commands/dispatch.md
    {% endif %}

# Unity answers these itself.
shared:
  type: bool
  help: Does the team commit .claude/?
  default: false
parts:
  type: str
  help: Which parts are wanted?
  multiselect: true
  choices: [safety, workflow, personas, dispatch]
  default: [safety, workflow, personas, dispatch]
laws:
  type: json
  help: The LAWs, as read from laws.yml
  default: []
