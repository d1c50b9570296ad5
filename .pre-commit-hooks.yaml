- id: schedlint
  name: schedlint
  description: Says why a Kubernetes pod would be Pending, before it is applied.
  language: rust
  entry: schedlint check --no-stdin --quiet
  # Placement depends on files that did not change, and on files that were deleted.
  pass_filenames: false
  always_run: true
  # pre-commit would else show a bare "Passed" over the warnings.
  verbose: true
- id: schedlint-system
  name: schedlint
  description: The same check, with the schedlint that is already on the PATH.
  language: system
  entry: schedlint check --no-stdin --quiet
  pass_filenames: false
  always_run: true
  verbose: true
