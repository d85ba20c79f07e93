summary: What a cluster refuses, now or when it creates the Job or Pod.
categories:
  refused: error
  required: "off"
  team: "off"
  mistakes: "off"
  hardening: "off"
  notes: note
