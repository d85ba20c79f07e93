"""Terraform and OpenTofu, evaluated as far as the files alone allow. Nothing is run."""
