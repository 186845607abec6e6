#!/usr/bin/env node
require('./index.js').launch('homelab-k8s');
