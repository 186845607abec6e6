values:
  message: string
  image: string
  service: { type: ClusterIP|NodePort|LoadBalancer, annotations: map }
