summary: Also the required properties and commands that cannot work as errors, and likely harm as warnings.
severities:
  refusal: error
  silent-loss: error
  leak: error
  failure: error
  team-rule: error
  likely-failure: warning
  mistake: warning
  omission: error
  exposure: warning
  note: note
