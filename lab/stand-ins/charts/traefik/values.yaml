deployment: { kind: Deployment, replicas: 1 }
ingressClass: { enabled: true, isDefaultClass: true }
service: { enabled: true, annotations: {}, labels: {}, spec: { type: LoadBalancer } }
tolerations: []
