#cloud-config
# Joins an Azure GPU VM to a standalone pool. Replace the words in capitals, and pass it as the custom data of an
# Ubuntu 24.04 VM whose image has an NVIDIA driver for CUDA 13 and libnvrtc, such as the Ubuntu HPC image:
#   az vm create ... --assign-identity IDENTITY --custom-data azure-cloud-init.yaml
# Give the VM no public address: XGBoost's ports have no authentication.
package_update: true
packages: [libgomp1, openjdk-25-jre-headless]

users:
  - default
  - {name: coppice, system: true}

write_files:
  - path: /etc/coppice/worker.env
    permissions: "0600"
    content: |
      COPPICE_CLUSTER_MASTER=spark://MASTER-HOST:7077
      COPPICE_CLUSTER_SECRET=SECRET
      # The VM's local disk, for spills and the cache of cloud files.
      TMPDIR=/mnt/coppice
  - path: /etc/systemd/system/coppice-worker.service
    content: |
      [Unit]
      Description=Coppice worker
      Wants=network-online.target
      After=network-online.target cloud-init.service

      [Service]
      User=coppice
      EnvironmentFile=/etc/coppice/worker.env
      ExecStartPre=+/usr/bin/install -d -o coppice /mnt/coppice
      ExecStart=/opt/coppice/bin/coppice worker
      Restart=always
      RestartSec=5

      [Install]
      WantedBy=multi-user.target

runcmd:
  - mkdir -p /opt/coppice
  # The archive that `COPPICE_FLAVOR=gpu ./coppice package` makes.
  - curl -fsSL --retry 5 'ARCHIVE-URL' | tar -x -C /opt/coppice --strip-components=1
  - systemctl enable --now coppice-worker
