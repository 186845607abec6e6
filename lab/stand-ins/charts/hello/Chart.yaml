apiVersion: v2
name: hello
description: A sample chart that serves a message over HTTP
# Set when it is packaged.
version: 0.0.0
