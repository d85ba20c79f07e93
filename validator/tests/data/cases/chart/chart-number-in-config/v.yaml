builtinJobs: false
image: registry.example.com/t:1@sha256:4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945
jobs:
  a:
    schedule: "0 9 * * 1"
    command: [/app/report]
    config:
      UMASK: 0640
    env:
      DB_PASSWORD: 07654321
