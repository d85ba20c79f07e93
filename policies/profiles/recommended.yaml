summary: Also the required properties as errors, and likely mistakes and missing hardening as warnings.
categories:
  refused: error
  required: error
  team: error
  mistakes: warning
  hardening: warning
  notes: note
