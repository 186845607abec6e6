apiVersion: v2
name: proxmox-csi-plugin
description: A stand-in for the proxmox-csi-plugin chart, for the lab only
# Set when it is packaged.
version: 0.0.0
appVersion: v0.19.1
