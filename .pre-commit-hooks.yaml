- id: unity-laws
  name: LAWs
  description: Check the staged changes against the project's LAWs.
  entry: unity law check --staged
  language: python
  stages: [pre-commit, pre-merge-commit]
  pass_filenames: false
  always_run: true
- id: unity-laws-commit-msg
  name: LAWs, with the commit's message
  description: Check the staged changes and the message, which may waive a LAW.
  entry: unity law check --staged --message
  language: python
  stages: [commit-msg]
  always_run: true
- id: unity-laws-push
  name: LAWs, for the commits of a push
  description: Check the commits that a push would send.
  entry: unity law check
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
