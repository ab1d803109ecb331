- name: verbatim
  default: remind
  rule: Put the user's exact words into each task, commit and doc; one task per item of a list.
