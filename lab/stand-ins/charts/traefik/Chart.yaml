apiVersion: v2
name: traefik
description: A stand-in for the traefik chart, for the lab only
# Set when it is packaged.
version: 0.0.0
kubeVersion: '>=1.25.0-0'
