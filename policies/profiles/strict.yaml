summary: Every rule, as an error, also where harm is only possible.
isThorough: true
severities:
  refusal: error
  silent-loss: error
  leak: error
  failure: error
  team-rule: error
  likely-failure: error
  mistake: error
  omission: error
  exposure: error
  note: note
