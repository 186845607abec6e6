apiVersion: v2
name: local-path-provisioner
description: A stand-in for the local-path-provisioner chart, for the lab only
# Set when it is packaged.
version: 0.0.0
