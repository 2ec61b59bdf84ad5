#!/usr/bin/env bash
# Packer runs this as root on the machine that becomes the image. No secret and no address goes into the image.
set -euo pipefail

# It ends with an error status for mere warnings too.
cloud-init status --wait || true
apt-get update -q
DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends libgomp1 openjdk-25-jre-headless

useradd --system --create-home coppice
mkdir -p /opt/coppice
tar -xf /tmp/coppice.tar -C /opt/coppice --strip-components=1 --no-same-owner
install -m 0644 /tmp/coppice-worker.service /etc/systemd/system
rm /tmp/coppice.tar /tmp/coppice-worker.service

# A base image whose driver is too old fails the build here, and not a job later.
nvidia-smi
runuser --login coppice --command '/opt/coppice/bin/coppice doctor'

waagent -force -deprovision+user
sync
