apiVersion: v2
name: csi-driver-nfs
description: A stand-in for the csi-driver-nfs chart, for the lab only
# Set when it is packaged.
version: 0.0.0
