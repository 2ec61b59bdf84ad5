#!/usr/bin/env bash
# One worker as a Grid Engine job. With COPPICE_CLUSTER_MASTER=sge:///PATH/grid-engine.sh the service submits and deletes these itself.
# By hand, for four: qsub -t 1-4 -v COPPICE_CLUSTER_MASTER=spark://login-node:7077 grid-engine.sh
# Use your site's name for the GPU resource, and set the two defaults below. The time limit ends a job that a stopped service has left.
#$ -N coppice-worker
#$ -S /bin/bash
#$ -l gpu=1,h_rt=8:00:00
#$ -j y
#$ -cwd
set -euo pipefail

: "${COPPICE_HOME:=/shared/coppice}"
export COPPICE_CLUSTER_INTERFACE=${COPPICE_CLUSTER_INTERFACE:-ib0}

# From a file, since qstat shows a job's variables to everyone.
COPPICE_CLUSTER_SECRET=$(<~/.coppice-secret)
export COPPICE_CLUSTER_SECRET
export COPPICE_WORKER_CORES=${NSLOTS:-1}

# Where the scheduler names the granted GPUs ("gpu0 gpu1") and does not hide the others.
if [[ -z ${CUDA_VISIBLE_DEVICES:-} && -n ${SGE_HGR_gpu:-} ]]; then
  CUDA_VISIBLE_DEVICES=$(tr -dc '0-9 ' <<<"$SGE_HGR_gpu" | tr ' ' ,)
  export CUDA_VISIBLE_DEVICES
fi

exec "$COPPICE_HOME/bin/coppice" worker
