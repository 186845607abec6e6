#!/bin/bash
# Makes a GitHub-hosted runner a host for cluster.yaml: a subnet that leads nowhere, an NFS share, and SSH.
set -euo pipefail

sudo ip link add homelab type veth peer name homelab-peer
sudo ip address add 192.0.2.11/24 dev homelab
sudo ip link set homelab up
sudo ip link set homelab-peer up

sudo apt-get update -qq
sudo apt-get install -qq nfs-kernel-server openssh-server
sudo install --directory --mode 777 /srv/share
echo '/srv/share 192.0.2.0/24(rw,no_root_squash,no_subtree_check) 10.42.0.0/16(rw,no_root_squash,no_subtree_check)' |
  sudo tee --append /etc/exports
sudo exportfs -ra

mkdir -p ~/.ssh
ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/real-k3s
sudo useradd --create-home --shell /bin/bash --password '*' homelab
sudo install --directory --owner homelab --mode 700 ~homelab/.ssh
sudo install --owner homelab --mode 600 ~/.ssh/real-k3s.pub ~homelab/.ssh/authorized_keys
echo 'homelab ALL=(ALL) NOPASSWD: ALL' | sudo tee /etc/sudoers.d/homelab
sudo systemctl start ssh
