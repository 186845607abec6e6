apiVersion: v2
name: traefik-crd
description: A stand-in for k3s's traefik-crd chart, for the lab only
# Set when it is packaged.
version: 0.0.0
