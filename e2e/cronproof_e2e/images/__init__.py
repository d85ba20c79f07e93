"""Container images, built with no engine and no registry."""

from cronproof_e2e.images.layers import Layer, Link, folder_files, make_layer
from cronproof_e2e.images.oci import USER_ID, Image
from cronproof_e2e.images.python import python_image
from cronproof_e2e.images.ready import binary_image, busybox_image, postgres_image, redis_image

__all__ = [
    "USER_ID",
    "Image",
    "Layer",
    "Link",
    "binary_image",
    "busybox_image",
    "folder_files",
    "make_layer",
    "postgres_image",
    "python_image",
    "redis_image",
]
