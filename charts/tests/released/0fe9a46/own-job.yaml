# A job of the team's own, in an image whose tag and digest are apart.
image:
  repository: registry.example.com/shop
  tag: "1.4.2" # set by the release
  digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
jobs:
  report:
    schedule: "0 9 * * 1"
    command: [/app/report]
    initContainers:
      - name: wait
        command: [/wait]
        image: {repository: registry.example.com/wait, tag: "2", digest: "sha256:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"}
