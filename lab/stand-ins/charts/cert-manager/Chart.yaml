apiVersion: v2
name: cert-manager
description: A stand-in for the cert-manager chart, for the lab only
# Set when it is packaged.
version: 0.0.0
kubeVersion: '>=1.22.0-0'
