#!/usr/bin/env node
import { launch } from './launch.js';
await launch('homelab-k8s');
