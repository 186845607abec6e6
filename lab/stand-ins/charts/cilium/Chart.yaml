apiVersion: v2
name: cilium
description: A stand-in for the cilium chart, for the lab only
# Set when it is packaged.
version: 0.0.0
kubeVersion: '>=1.21.0-0'
