name: homelab
description: A cluster and its add-ons, as components of your own Pulumi program
runtime: nodejs
