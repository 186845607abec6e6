values: {}
kinds:
  - { resource: ingressroutes.traefik.io/v1alpha1, kind: IngressRoute, fields: { spec: object } }
  - { resource: ingressroutetcps.traefik.io/v1alpha1, kind: IngressRouteTCP, fields: { spec: object } }
  - { resource: ingressrouteudps.traefik.io/v1alpha1, kind: IngressRouteUDP, fields: { spec: object } }
  - { resource: middlewares.traefik.io/v1alpha1, kind: Middleware, fields: { spec: object } }
  - { resource: middlewaretcps.traefik.io/v1alpha1, kind: MiddlewareTCP, fields: { spec: object } }
  - { resource: serverstransports.traefik.io/v1alpha1, kind: ServersTransport, fields: { spec: object } }
  - { resource: serverstransporttcps.traefik.io/v1alpha1, kind: ServersTransportTCP, fields: { spec: object } }
  - { resource: tlsoptions.traefik.io/v1alpha1, kind: TLSOption, fields: { spec: object } }
  - { resource: tlsstores.traefik.io/v1alpha1, kind: TLSStore, fields: { spec: object } }
  - { resource: traefikservices.traefik.io/v1alpha1, kind: TraefikService, fields: { spec: object } }
