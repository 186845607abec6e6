# yaml-language-server: $schema=../cluster.schema.json
# Five VMs that another Pulumi stack made, on two separate hosts. They are powered on, and never changed or deleted.
cluster-name: attic
api-vip: 192.0.2.10
ssh-private-key: { stack: organization/infra/dev, output: runnerKey }

control-planes:
  - name: cp1
    address: 192.0.2.11
    proxmox: { host: pve, existing: { stack: organization/infra/dev, output: vmIds.cp1 } }
  - name: cp2
    address: 192.0.2.12
    proxmox: { host: shed, existing: { stack: organization/infra/dev, output: vmIds.cp2 } }
  - name: cp3
    address: 192.0.2.13
    proxmox: { host: pve, existing: { stack: organization/infra/dev, output: vmIds.cp3 } }

workers:
  - name: worker1
    address: 192.0.2.21
    proxmox: { host: pve, existing: { stack: organization/infra/dev, output: vmIds.worker1 } }
  - name: worker2
    address: 192.0.2.22
    proxmox: { host: shed, existing: { stack: organization/infra/dev, output: vmIds.worker2 } }

proxmox:
  hosts:
    pve:
      url: { stack: organization/infra/dev, output: pve.url }
      token: { stack: organization/infra/dev, output: pve.token }
      fingerprint: { stack: organization/infra/dev, output: pve.fingerprint }
    shed:
      url: { stack: organization/infra/dev, output: shed.url }
      token: { stack: organization/infra/dev, output: shed.token }
      fingerprint: { stack: organization/infra/dev, output: shed.fingerprint }
