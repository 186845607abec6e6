apiVersion: v2
name: proxmox-cloud-controller-manager
description: A stand-in for the proxmox-cloud-controller-manager chart, for the lab only
# Set when it is packaged.
version: 0.0.0
appVersion: v0.13.1
