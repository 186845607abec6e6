message: hello
image: localhost/busybox:lab
service: { type: ClusterIP, annotations: {} }
