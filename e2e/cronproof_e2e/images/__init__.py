"""Container images, built or pulled with no container engine."""

from cronproof_e2e.images.conda import conda_image
from cronproof_e2e.images.debian import debian_image
from cronproof_e2e.images.layers import Layer, Link, folder_files, make_layer
from cronproof_e2e.images.node import node_image
from cronproof_e2e.images.oci import USER_ID, Image, default_architecture
from cronproof_e2e.images.pulled import pulled_image
from cronproof_e2e.images.python import python_image
from cronproof_e2e.images.ready import (
    binary_image,
    busybox_image,
    mongodb_image,
    mysql_image,
    postgres_image,
    rabbitmq_image,
    redis_image,
)

__all__ = [
    "USER_ID",
    "Image",
    "Layer",
    "Link",
    "binary_image",
    "busybox_image",
    "conda_image",
    "debian_image",
    "default_architecture",
    "folder_files",
    "make_layer",
    "mongodb_image",
    "mysql_image",
    "node_image",
    "postgres_image",
    "pulled_image",
    "python_image",
    "rabbitmq_image",
    "redis_image",
]
