# What is known of public images. Every entry that matches an image applies, and a later one overrides an
# earlier one, except that `lacks` adds up. What is not stated is unknown, and no rule judges it.
#
#   names       repositories, without docker.io/ and library/; a name may end in a shell's pattern
#   tags        a regular expression for the whole tag, which is empty where there is only a digest
#   bases       the systems that it is built on, or the names of sets of them
#   source      where the entry was checked: a repository on GitHub, with the commit that was read,
#               or a name from `sources`. An entry with none never gives an error.
#   sh          what /bin/sh is: none, busybox, dash, or old-dash (before it had pipefail)
#   utilities   busybox, where date, grep, find and xargs are BusyBox's
#   lacks       programs that are not in it, or the names of sets of them
#   user        root, or the name (not the number) of the user that it runs as
#   entrypoint  the program that is given `args`; none if `args` are run as a command of their own
#   fallback    the program that is given `args` that start with an option
#   default     what it does with no command and no args: serve, or nothing

# The base of these comes from image-bases.json, which scripts/add_official_images.py writes, or else from the tag.
official: debian ubuntu postgres mysql mariadb mongo redis memcached rabbitmq nginx httpd python node ruby golang php
sets:
  # A tag that names several bases means the first of them here.
  BASES: alpine OLD_DASH NEW_DASH jessie trusty oracle ubi debian ubuntu slim
  OLD_DASH: stretch buster bullseye bookworm xenial bionic focal jammy noble
  NEW_DASH: trixie forky oracular plucky questing resolute
  CLIENTS: aws gcloud gsutil az kubectl helm rclone restic mc
  DATABASES: psql pg_dump pg_dumpall pg_restore mysql mysqldump mongodump mongosh redis-cli
  EXTRAS: jq yq git rsync sudo zip
  LANGUAGES: python python3 pip pip3 node npm ruby php java
  APT: apt apt-get dpkg-query
  RPM: yum dnf microdnf
  SHELLS: sh bash ash dash zsh
  BASICS: cat cp date echo env find grep ls mkdir mv rm sed sleep tar gzip true xargs curl wget
# By name, since a YAML anchor would make every run load the slower reader.
sources:
  SERVERS: >-
    docker-library/postgres@6edb0a8c4d docker-library/mysql@7f30fdb MariaDB/mariadb-docker@1b6429b
    docker-library/mongo@2c69a57b9 redis/docker-library-redis@e5650da9 nginx/docker-nginx@0d7f438
    docker-library/httpd@9b63b37 valkey-io/valkey-container@ae6141e
  LANGUAGES: >-
    docker-library/python@4f070595 nodejs/docker-node@f27d936f docker-library/ruby@d55e25ae7
    docker-library/golang@7c8c182 docker-library/php@445bf414
images:
  - bases: alpine
    source: docker-library/official-images@37079fb336
    sh: busybox
    lacks: APT RPM
  - bases: OLD_DASH NEW_DASH jessie trusty debian ubuntu slim
    source: docker-library/official-images@37079fb336
    sh: dash
    lacks: apk RPM
  - bases: OLD_DASH jessie trusty
    source: dash 0.5.12-2 of Debian 12, which test_shell.py runs where it is the system's
    sh: old-dash

  - names: alpine busybox
    source: the applets of BusyBox 1.35, which test_facts.py lists, and the minirootfs of alpinelinux/aports@0877ba5623
    sh: busybox
    utilities: busybox
    lacks: bash zsh curl openssl ssh scp perl CLIENTS DATABASES EXTRAS LANGUAGES APT RPM
  - names: busybox
    source: the applets of BusyBox 1.35
    lacks: apk
  - names: quay.io/prometheus/busybox
    source: prometheus/busybox@869afd4
    sh: busybox
    lacks: bash
  - names: alpine/curl
    source: alpine-docker/multi-arch-docker-images@d3cdc71
    sh: busybox
    lacks: bash
  - names: debian ubuntu
    bases: OLD_DASH NEW_DASH
    source: Debian 12's package index, in which none of these has the priority `required`, and jammy's manifest in tianon/docker-brew-ubuntu-core@570d5970a8
    lacks: ash zsh curl wget unzip ssh scp nc dig CLIENTS DATABASES EXTRAS LANGUAGES
  - names: alpine busybox debian ubuntu bash python node ruby golang
    source: the Dockerfiles that docker-library/official-images@37079fb336 lists for bash, python, node, ruby and golang
    user: root
    entrypoint: none
    default: nothing
  - names: amazonlinux fedora rockylinux almalinux
    user: root
    entrypoint: none
    default: nothing
  - names: node
    source: nodejs/docker-node@f27d936f
    fallback: node
  - names: bash
    source: tianon/docker-bash@cd784eb
    fallback: bash

  - names: postgres mysql mariadb mongo redis nginx httpd valkey/valkey
    source: SERVERS
    user: root
    entrypoint: none
    default: serve
  - names: postgres mysql mariadb mongo redis valkey/valkey
    source: SERVERS
    fallback: server
  - names: memcached
    source: docker-library/memcached@53ac0ec
    user: memcache
    entrypoint: none
    fallback: server
    default: serve
  - names: rabbitmq bitnami/postgresql bitnami/mysql bitnami/mariadb bitnami/mongodb bitnami/redis
    default: serve
  - names: bitnamilegacy/postgresql bitnamilegacy/mysql bitnamilegacy/mongodb bitnamilegacy/redis
    default: serve
  - names: valkey/valkey
    tags: '.*alpine.*'
    source: valkey-io/valkey-container@ae6141e
    sh: busybox
    lacks: APT RPM
  - names: postgres mysql mariadb mongo redis nginx
    source: SERVERS
    lacks: CLIENTS
  - names: postgres redis
    source: SERVERS
    lacks: curl jq git rsync zip
  - names: python node ruby golang
    source: LANGUAGES
    lacks: CLIENTS
  - names: python ruby
    tags: '.*slim.*'
    source: LANGUAGES
    lacks: curl wget DATABASES EXTRAS
  - names: node
    tags: '(1[4-9]|[2-9][0-9]|lts|current).*slim.*'
    source: LANGUAGES
    lacks: curl wget python python3 DATABASES EXTRAS
  - names: postgres redis python node ruby golang
    bases: alpine
    source: SERVERS LANGUAGES
    utilities: busybox
    lacks: curl EXTRAS
  - names: redis nginx python node ruby golang php
    bases: alpine
    source: SERVERS LANGUAGES
    lacks: bash

  - names: curlimages/curl quay.io/curl/curl
    source: curl/curl-container@96c8e58
    sh: busybox
    utilities: busybox
    lacks: bash CLIENTS DATABASES EXTRAS LANGUAGES APT RPM
    user: curl_user
    entrypoint: none
    fallback: curl
  - names: bitnami/kubectl bitnamilegacy/kubectl public.ecr.aws/bitnami/kubectl
    source: bitnami/containers@043f89c88c
    entrypoint: kubectl
  - names: bitnami/kubectl bitnamilegacy/kubectl public.ecr.aws/bitnami/kubectl
    tags: '1\.(1[6-9]|2[0-9]|3[0-2])([-.].*)?'
    source: bitnami/containers@043f89c88c
    sh: old-dash
  - names: registry.k8s.io/kubectl
    source: kubernetes/kubernetes@109cf6820d, build/server-image/kubectl
    entrypoint: kubectl
    user: root
  # For part of 1.28 it was built on Debian.
  - names: registry.k8s.io/kubectl
    tags: '(?!v1\.28\.).*'
    source: KUBECTL_BASE_IMAGE in build/common.sh of kubernetes/kubernetes, which is the distroless go-runner
    sh: none
    lacks: SHELLS BASICS EXTRAS
  - names: rancher/kubectl
    source: rancher/kubectl@6343a93
    entrypoint: kubectl
    sh: none
    lacks: SHELLS BASICS EXTRAS
  # Up to Debian 11, the images for Python had dash.
  - names: gcr.io/distroless/[bcjns]* gcr.io/distroless/python3-debian1[2-9]
    tags: '(latest|nonroot)(-(amd64|arm64))?'
    source: GoogleContainerTools/distroless@cd080764
    sh: none
    lacks: bash sh ash zsh EXTRAS
  - names: cgr.dev/chainguard/kubectl cgr.dev/chainguard/curl cgr.dev/chainguard/static cgr.dev/chainguard/python
    tags: latest
    source: chainguard-images/images@cd7edd236, the packages in each locked_config.json
    sh: none
    lacks: bash sh ash zsh EXTRAS
  - names: amazon/aws-cli public.ecr.aws/aws-cli/aws-cli
    source: aws/aws-cli@1c30287ad0
    user: root
    entrypoint: aws
    lacks: kubectl helm git apk APT DATABASES
  - names: rclone/rclone ghcr.io/rclone/rclone
    source: rclone/rclone@64ab1ac32
    entrypoint: rclone
  - names: restic/restic ghcr.io/restic/restic
    source: restic/restic@a80be1478
    entrypoint: restic
  - names: rclone/rclone ghcr.io/rclone/rclone restic/restic ghcr.io/restic/restic
    source: rclone/rclone@64ab1ac32 restic/restic@a80be1478
    user: root
    sh: busybox
    utilities: busybox
    lacks: bash curl aws kubectl DATABASES APT RPM
  - names: minio/mc quay.io/minio/mc
    source: minio/mc@77f82e18
    user: root
    entrypoint: mc
    lacks: aws kubectl jq DATABASES APT
  - names: alpine/git
    source: alpine-docker/git@95d098d
    entrypoint: git
  - names: alpine/helm
    source: alpine-docker/helm@56d4e9d
    entrypoint: helm
  - names: alpine/kubectl
    source: alpine-docker/multi-arch-docker-images@d3cdc71
    entrypoint: kubectl
  - names: alpine/k8s
    source: alpine-docker/k8s@c1eab3a
    entrypoint: none
    default: nothing
  - names: alpine/git alpine/helm alpine/k8s alpine/kubectl
    tags: '(?!.*user).*'
    source: the four repositories above
    user: root
    sh: busybox
    lacks: APT RPM
  - names: hashicorp/terraform
    source: hashicorp/terraform@332dcb72ce
    user: root
    entrypoint: terraform
  - names: google/cloud-sdk
    tags: '(?!.*stable).*'
    source: GoogleCloudPlatform/cloud-sdk-docker@47328f7
    user: root
    entrypoint: none
    default: nothing
  - names: mcr.microsoft.com/azure-cli
    source: Azure/azure-cli@0f101c2b0e
    user: root
    entrypoint: none
    default: nothing
