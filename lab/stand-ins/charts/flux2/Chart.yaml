apiVersion: v2
name: flux2
description: A stand-in for the flux2 chart, for the lab only
# Set when it is packaged.
version: 0.0.0
