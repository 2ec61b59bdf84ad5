#!/usr/bin/env bash
# Joins GPU nodes of a Grid Engine cluster to a standalone pool, one task a GPU, until they are deleted or time out:
#   qsub -t 1-4 -v COPPICE_HOME=/shared/coppice,COPPICE_CLUSTER_MASTER=spark://login-node:7077 grid-engine.sh
# The names of the GPU resource and of the InfiniBand interface differ from site to site.
#$ -N coppice-worker
#$ -l gpu=1,h_rt=8:00:00
#$ -j y
#$ -cwd
set -euo pipefail

# From a file, since qstat shows a job's variables to everyone.
COPPICE_CLUSTER_SECRET=$(<"$HOME/.coppice-secret")
export COPPICE_CLUSTER_SECRET
export COPPICE_CLUSTER_INTERFACE=${COPPICE_CLUSTER_INTERFACE:-ib0}
export COPPICE_WORKER_CORES=${NSLOTS:-1}

# Where the scheduler names the granted cards ("gpu0 gpu1") and does not hide the others.
if [[ -z ${CUDA_VISIBLE_DEVICES:-} && -n ${SGE_HGR_gpu:-} ]]; then
  CUDA_VISIBLE_DEVICES=$(tr -dc '0-9 ' <<<"$SGE_HGR_gpu" | tr ' ' ,)
  export CUDA_VISIBLE_DEVICES
fi

exec "$COPPICE_HOME/bin/coppice" worker
