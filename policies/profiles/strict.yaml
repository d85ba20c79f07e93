summary: Every rule, as an error.
categories:
  refused: error
  required: error
  team: error
  mistakes: error
  hardening: error
  notes: note
