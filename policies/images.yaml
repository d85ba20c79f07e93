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
#   user        root, or the name or number of the user that it runs as
#   entrypoint  the program that is given `args`; none if `args` are run as a command of their own
#   fallback    the program that is given `args` that start with an option
#   default     what it does with no command and no args: serve, or nothing

# The base of these comes from image-bases.json, which scripts/add_official_images.py writes, or else from the tag.
official: debian ubuntu postgres mysql mariadb mongo redis memcached rabbitmq nginx httpd python node ruby golang php
# References that Docker Hub no longer serves. From issues 83267 and 88999 of bitnami/containers, and 257 of
# bitnami/charts-syncer for those that stayed.
withdrawn: '(?:(?:index\.)?docker\.io/)?bitnami/(?!minideb|sealed-secrets|charts-syncer)[-\w]+:[0-9][-\w.]*'
sets:
  # A tag that names several bases means the first of them here.
  BASES: alpine OLD_DASH NEW_DASH jessie trusty oracle ubi debian ubuntu slim
  OLD_DASH: stretch buster bullseye bookworm xenial bionic focal jammy noble
  NEW_DASH: trixie forky oracular plucky questing resolute
  CLOUDS: aws gcloud gsutil az
  CLIENTS: CLOUDS kubectl helm rclone restic mc
  POSTGRES: psql pg_dump pg_dumpall pg_restore
  MYSQL: mysql mysqldump
  MONGO: mongodump mongosh
  DATABASES: POSTGRES MYSQL MONGO redis-cli
  EXTRAS: jq yq git rsync sudo zip
  LANGUAGES: python python3 pip pip3 node npm ruby php java
  APT: apt apt-get dpkg-query
  RPM: yum dnf microdnf
  NOT_IN_ALPINE: bash curl jq CLOUDS helm rclone restic mc DATABASES APT RPM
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
    docker-library/golang@7c8c182 docker-library/php@445bf414 docker-library/buildpack-deps@8330ca1d23
  POSTGRES: >-
    pgvector/pgvector@e48241b4dc postgis/docker-postgis@51b3555014 timescale/timescaledb-docker@029292c030
    cloudnative-pg/postgres-containers@a949ae5871
  BITNAMI: >-
    bitnami/containers, at 0222d68774, 0042c3408b and 0a6dd9e077 for kubectl, 00505def35 and 0293904cf4 for
    postgresql, 03a746e2c0 for mongodb and 080987a41f for redis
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
  - names: rabbitmq bitnami/mysql bitnami/mariadb bitnamilegacy/mysql
    default: serve
  - names: bitnami/postgresql bitnami/mongodb bitnami/redis bitnamilegacy/postgresql bitnamilegacy/mongodb bitnamilegacy/redis
    source: BITNAMI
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
  - names: postgres
    source: SERVERS
    lacks: MYSQL MONGO redis-cli
  - names: postgres
    bases: OLD_DASH NEW_DASH
    source: SERVERS
    lacks: wget
  - names: postgres
    bases: alpine bookworm
    source: SERVERS, and the dependencies of postgresql-15 in Debian 12's package index
    lacks: python python3 pip pip3
  - names: mysql mariadb
    source: SERVERS
    lacks: POSTGRES MONGO redis-cli
  - names: mariadb
    bases: jammy noble
    source: SERVERS, and the dependencies of mariadb-server in Debian 12's package index
    lacks: curl wget jq git zip
  # From 11 on, MySQL's names are in a package that the image leaves out.
  - names: mariadb
    tags: '(?!.*ubi)(latest|lts|1[1-9])([-.].*)?'
    source: SERVERS
    lacks: MYSQL mysqladmin mysqlcheck
  - names: mariadb
    tags: '.*ubi.*'
    source: SERVERS
    user: mysql
  - names: mongo
    source: SERVERS
    lacks: POSTGRES MYSQL redis-cli
  - names: mongo
    tags: 'latest|[6-9]([-.].*)?'
    source: pull request 553 of docker-library/mongo, which added 6.0 without the old shell
    lacks: mongo
  - names: redis
    source: SERVERS
    lacks: POSTGRES MYSQL MONGO
  - names: python node ruby golang
    source: LANGUAGES
    lacks: CLIENTS DATABASES jq
  - names: python ruby
    tags: '.*slim.*'
    source: LANGUAGES
    lacks: curl wget EXTRAS
  - names: node
    tags: '(1[4-9]|[2-9][0-9]|lts|current).*slim.*'
    source: LANGUAGES
    lacks: curl wget python python3 EXTRAS
  - names: postgres redis python node ruby golang
    bases: alpine
    source: SERVERS LANGUAGES
    utilities: busybox
    lacks: curl EXTRAS
  - names: redis nginx python node ruby golang php
    bases: alpine
    source: SERVERS LANGUAGES
    lacks: bash

  # Not PostGIS's builds of `master`, which have curl, nor Timescale's on Bitnami's image.
  - names: pgvector/pgvector postgis/postgis timescale/timescaledb ghcr.io/cloudnative-pg/postgresql
    tags: '(?!.*(master|bitnami)).+'
    source: POSTGRES
    lacks: curl jq CLIENTS MYSQL MONGO redis-cli RPM
  - names: pgvector/pgvector postgis/postgis timescale/timescaledb
    tags: '(?!.*(master|bitnami)).+'
    source: POSTGRES
    user: root
    entrypoint: none
    fallback: server
    default: serve
  - names: postgis/postgis
    tags: '(?!.*alpine).+'
    source: POSTGRES
    sh: dash
  - names: pgvector/pgvector ghcr.io/cloudnative-pg/postgresql
    source: POSTGRES
    sh: dash
    lacks: wget apk
  - names: pgvector/pgvector ghcr.io/cloudnative-pg/postgresql
    tags: '.*(bullseye|bookworm)|(.*-)?pg1[2-8]'
    source: POSTGRES
    sh: old-dash
  - names: postgis/postgis timescale/timescaledb
    tags: '.*alpine.*|.*-pg[0-9.]+(-oss)?'
    source: POSTGRES
    sh: busybox
    lacks: APT
  - names: bitnami/postgresql bitnamilegacy/postgresql
    tags: '[0-9].*'
    source: BITNAMI
    lacks: CLIENTS MYSQL MONGO redis-cli apk
  - names: bitnami/mongodb bitnamilegacy/mongodb
    tags: '[0-9].*'
    source: BITNAMI
    lacks: CLIENTS POSTGRES MYSQL redis-cli apk
  - names: bitnami/redis bitnamilegacy/redis
    tags: '[0-9].*'
    source: BITNAMI
    lacks: CLIENTS POSTGRES MYSQL MONGO apk
  - names: clickhouse/clickhouse-server
    tags: '(latest|[0-9.]+)(-alpine)?'
    source: ClickHouse/ClickHouse@0077b8c341
    lacks: CLIENTS DATABASES

  - names: curlimages/curl quay.io/curl/curl
    source: curl/curl-container@96c8e58
    sh: busybox
    utilities: busybox
    lacks: bash CLIENTS DATABASES EXTRAS LANGUAGES APT RPM
    user: curl_user
    entrypoint: none
    fallback: curl
  - names: bitnami/kubectl bitnamilegacy/kubectl public.ecr.aws/bitnami/kubectl
    source: bitnami/containers@043f89c88c BITNAMI
    user: '1001'
    entrypoint: kubectl
    lacks: CLOUDS helm rclone restic mc DATABASES apk
  - names: bitnami/kubectl bitnamilegacy/kubectl public.ecr.aws/bitnami/kubectl
    tags: '1\.(1[6-9]|2[0-9]|3[0-2])([-.].*)?'
    source: bitnami/containers@043f89c88c
    sh: old-dash
  - names: registry.k8s.io/kubectl
    source: kubernetes/kubernetes@109cf6820d, build/server-image/kubectl
    entrypoint: kubectl
    user: root
  # A change to Debian came after 1.28.0, and is in the notes of 1.29.0-alpha.1. 1.28.3 to 1.28.15 are not checked.
  - names: registry.k8s.io/kubectl
    tags: '(?!v1\.28\.([3-9]|1[0-9])|v1\.29\.0-).*'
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
    source: aws/aws-cli@73fb33bb17
    user: root
    entrypoint: aws
    lacks: kubectl helm git tar unzip apk APT DATABASES
  # 2.27.51 moved to Amazon Linux 2023 and lost findutils. 2.27.57 brought it back, with jq.
  - names: amazon/aws-cli public.ecr.aws/aws-cli/aws-cli
    tags: '2\.((1?[0-9]|2[0-6])\.[0-9]+|27\.([1-4]?[0-9]|5[0-6]))'
    source: aws/aws-cli@73fb33bb17
    lacks: jq
  - names: amazon/aws-cli public.ecr.aws/aws-cli/aws-cli
    tags: '2\.27\.5[1-6]'
    source: aws/aws-cli@73fb33bb17
    lacks: find xargs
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
    lacks: aws kubectl DATABASES APT
  # From February to October 2023 it had jq.
  - names: minio/mc quay.io/minio/mc
    tags: '(?!RELEASE\.2023-(0[2-9]|10-[01])).+'
    source: minio/mc@77f82e18
    lacks: jq
  # These are on UBI 9 Micro, whose only programs are bash and coreutils. The server's image adds curl.
  - names: minio/mc quay.io/minio/mc minio/minio quay.io/minio/minio
    tags: 'latest|RELEASE\.(2023-(10-30|1[12])|202[45])[-0-9T]+Z'
    source: minio/mc@77f82e18 minio/minio@7aac2a2c5b
    lacks: find xargs grep awk sed tar gzip gunzip unzip wget CLOUDS kubectl DATABASES EXTRAS LANGUAGES apk APT RPM
  - names: minio/mc quay.io/minio/mc
    tags: 'latest|RELEASE\.(2023-(10-30|1[12])|202[45])[-0-9T]+Z'
    source: minio/mc@77f82e18
    lacks: curl
  - names: quay.io/keycloak/keycloak keycloak/keycloak
    tags: 'latest|2[1-9]\..*'
    source: keycloak/keycloak@0463815bc9, which adds Java to UBI 9 Micro
    lacks: curl wget tar gzip jq CLIENTS DATABASES apk APT RPM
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
    lacks: rclone restic DATABASES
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
  # The `stable` ones install packages as they start.
  - names: google/cloud-sdk gcr.io/google.com/cloudsdktool/cloud-sdk gcr.io/google.com/cloudsdktool/google-cloud-cli
    tags: '(?!.*stable).*'
    source: GoogleCloudPlatform/cloud-sdk-docker@47328f7
    user: root
    entrypoint: none
    default: nothing
  - names: google/cloud-sdk gcr.io/google.com/cloudsdktool/cloud-sdk gcr.io/google.com/cloudsdktool/google-cloud-cli
    tags: '(?!.*stable).+'
    source: GoogleCloudPlatform/cloud-sdk-docker@47328f7
    lacks: aws helm rclone DATABASES
  # `az` can install kubectl and helm.
  - names: mcr.microsoft.com/azure-cli
    source: Azure/azure-cli@0f101c2b0e Azure/azure-cli@05efc032fd
    lacks: aws gcloud gsutil DATABASES
    user: root
    entrypoint: none
    default: nothing

  # Alpine, with one program and a few packages. yq has no `entrypoint`: its first argument may be any expression.
  - names: aquasec/trivy ghcr.io/aquasecurity/trivy public.ecr.aws/aquasecurity/trivy
    tags: 'latest|0\.(1[4-9]|[2-9][0-9])\.[0-9]+'
    source: aquasecurity/trivy@dc3c56eed5
    user: root
    entrypoint: trivy
    sh: busybox
    utilities: busybox
    lacks: NOT_IN_ALPINE kubectl python python3
  - names: ghcr.io/fluxcd/flux-cli fluxcd/flux-cli
    source: fluxcd/flux2@da2d22d369
    entrypoint: flux
    sh: busybox
    utilities: busybox
    lacks: NOT_IN_ALPINE git
  - names: mikefarah/yq ghcr.io/mikefarah/yq
    tags: 'latest|4(\.[1-9][0-9]\.[0-9]+)?'
    source: mikefarah/yq@c14f446382
    user: yq
    sh: busybox
    utilities: busybox
    lacks: NOT_IN_ALPINE kubectl git
  - names: peakcom/s5cmd
    source: peak/s5cmd@54d6a8a955
    user: root
    entrypoint: s5cmd
    sh: busybox
    utilities: busybox
    lacks: NOT_IN_ALPINE kubectl
  - names: certbot/certbot
    tags: 'latest|v[1-9][0-9.]+'
    source: certbot/certbot@f769e35e77
    user: root
    entrypoint: certbot
    sh: busybox
    utilities: busybox
    lacks: NOT_IN_ALPINE kubectl
  - names: hashicorp/vault
    tags: 'latest|[0-9.]+'
    source: hashicorp/vault@024c09b665
    sh: busybox
    utilities: busybox
    lacks: NOT_IN_ALPINE kubectl python python3
  - names: docker
    tags: '(.*-)?cli(-alpine.*)?'
    source: docker-library/docker@3289af8808
    user: root
    sh: busybox
    utilities: busybox
    lacks: NOT_IN_ALPINE kubectl
  - names: appropriate/curl byrnedo/alpine-curl
    source: appropriate/docker-curl@af2cc9f44f byrnedo/docker-alpine-curl@6822b547b3
    user: root
    sh: busybox
    utilities: busybox
    lacks: bash jq CLIENTS DATABASES APT RPM
  - names: nicolaka/netshoot
    source: nicolaka/netshoot@d0aa4b51ae
    user: root
    entrypoint: none
    default: nothing
    sh: busybox
    lacks: aws kubectl DATABASES APT RPM
  - names: kopia/kopia
    source: kopia/kopia@4ebb2be6c5
    entrypoint: kopia
  - names: kopia/kopia
    tags: 'latest|0\.(1[4-9]|2[0-3])(\.[0-9]+)?'
    source: kopia/kopia@4ebb2be6c5
    user: root
    sh: old-dash
  - names: quay.io/skopeo/stable
    tags: latest
    source: containers/image_build@24ca4c190c
    user: root
    entrypoint: skopeo

  # With no shell.
  - names: ghcr.io/siderolabs/talosctl
    source: siderolabs/talos@ad8823176e
    user: root
    entrypoint: talosctl
    sh: none
    lacks: SHELLS BASICS EXTRAS kubectl
  - names: ghcr.io/jqlang/jq
    source: jqlang/jq@579e6f76cf
    user: root
    sh: none
    lacks: SHELLS BASICS
  - names: quay.io/coreos/etcd gcr.io/etcd-development/etcd
    tags: 'v3\.(4\.(2[4-9]|[3-9][0-9])|5\.([7-9]|[1-9][0-9])|[67]\.[0-9]+)'
    source: etcd-io/etcd@c34dc7ee00
    sh: none
    lacks: SHELLS BASICS EXTRAS
  - names: velero/velero
    tags: 'latest|v1\.([7-9]|1[0-9])\.[0-9]+'
    source: vmware-tanzu/velero@d30d389b56 paketo-buildpacks/jammy-tiny-stack@0ee5f28aaf
    sh: none
    lacks: SHELLS BASICS EXTRAS kubectl
  - names: gcr.io/go-containerregistry/crane
    tags: 'latest|v[0-9.]+'
    source: google/go-containerregistry@3f4ff3ca60, which builds it on ko's default base
    entrypoint: crane
    sh: none
    lacks: SHELLS BASICS EXTRAS
