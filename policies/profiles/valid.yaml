summary: What a cluster refuses, now or when it creates the Job or Pod.
severities:
  refusal: error
  silent-loss: "off"
  leak: "off"
  failure: "off"
  team-rule: "off"
  likely-failure: "off"
  mistake: "off"
  omission: "off"
  exposure: "off"
  note: note
