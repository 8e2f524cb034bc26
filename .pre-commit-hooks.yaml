- id: graphflow-governance
  name: graphflow governance
  description: Check the staged changes against the rules of accepted decisions. Needs graphflow on the PATH.
  entry: graphflow memory governance
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
